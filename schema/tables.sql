-- What the segments store. Over an index, each of these is a view of Parquet files; in an
-- exported database, it is a table. A key comes once per segment, so sum before use.
-- Rows are sorted by their first column.

CREATE TABLE stored_triples (
    target VARCHAR, relation VARCHAR, filler VARCHAR,
    count BIGINT, passive BIGINT, intransitive BIGINT
);

-- The triples again, from dependent to head.
CREATE TABLE stored_inverses (target VARCHAR, relation VARCHAR, filler VARCHAR, count BIGINT);

CREATE TABLE stored_coarguments (
    verb VARCHAR, relation1 VARCHAR, filler1 VARCHAR, relation2 VARCHAR, filler2 VARCHAR,
    count BIGINT
);

-- Window pairs in the order of the text, and in reverse.
CREATE TABLE stored_windows (target VARCHAR, filler VARCHAR, count BIGINT);

CREATE TABLE stored_mirrored_windows (target VARCHAR, filler VARCHAR, count BIGINT);

CREATE TABLE stored_forms (word VARCHAR, form VARCHAR, count BIGINT);

-- Marginals. `links` is n(t), which equals n(f), since every link has its inverse.
-- `neighbours` is the same for window pairs.
CREATE TABLE stored_words (word VARCHAR, frequency BIGINT, links BIGINT, neighbours BIGINT);

-- n(r, f), inverses included.
CREATE TABLE stored_contexts (filler VARCHAR, relation VARCHAR, count BIGINT);

-- n(r), head to dependent only.
CREATE TABLE stored_relations (relation VARCHAR, count BIGINT);

-- The files that were counted.
-- The format 'inherited' marks a file behind the imported export at `path`. Leave those out of sums.
CREATE TABLE stored_sources (
    path VARCHAR, size BIGINT, modified BIGINT,
    -- Hashes of the first 4 kB and of all the decompressed content.
    head VARCHAR, digest VARCHAR,
    -- How it was read. `columns` and `encoding` are empty unless the user gave them.
    format VARCHAR, scheme VARCHAR, language VARCHAR, labels_agents BOOLEAN,
    columns VARCHAR, encoding VARCHAR,
    -- For raw text: the model that parsed it, and the same two hashes of its parses.
    parser VARCHAR, parses_head VARCHAR, parses_digest VARCHAR,
    -- For counts: how they were translated, a hash of the rest of their exported folder, and a
    -- hash of the files that came in with them, if some of those held inverse links.
    import_options VARCHAR, export_digest VARCHAR, imported_with VARCHAR,
    -- A hash that is the same however the file was saved: of its triples, or of a very short text.
    essence VARCHAR,
    -- What a file that was counted in format 1 adds to the fingerprint.
    format1_content VARCHAR,
    sentences BIGINT, tokens BIGINT, left_out BIGINT,
    -- Whether the index keeps a hash of each of its sentences, and the sentences themselves.
    has_hashes BOOLEAN, has_text BOOLEAN
);
