-- What the segments of text store. Each batch of an ingest is a numbered part, with one file for
-- each of the first three tables. `sentence` counts from 0 within a part. Over an index, each
-- table also has `corpus`, and `sentence_id`, which counts from 1 through all the parts.

-- A token is its form, lemma, UPOS, XPOS and features, with tabs between. An empty lemma
-- is the same as the form, and `_` is an unknown one. A head is the distance
-- from its dependent, or 0 for a root. `roles` are the filled cells from the predicate column
-- (predicate 0) on; they are kept only in an index of semantic roles.
CREATE TABLE stored_sentences (
    sentence INTEGER, line BIGINT, tokens VARCHAR[], heads SMALLINT[], labels VARCHAR[],
    roles STRUCT(token SMALLINT, predicate SMALLINT, label VARCHAR)[]
);

-- Every occurrence of a triple, sorted by target. `token` is the target's id in its sentence, and
-- the filler is `distance` tokens away. Sentences of low `difficulty` make good examples.
CREATE TABLE stored_occurrences (
    target VARCHAR, relation VARCHAR, filler VARCHAR,
    sentence INTEGER, token SMALLINT, distance SMALLINT, filler_first BOOLEAN, difficulty SMALLINT
);

-- Every occurrence of a verb, sorted by verb.
CREATE TABLE stored_events (
    verb VARCHAR, sentence INTEGER, token SMALLINT, frame VARCHAR,
    passive BOOLEAN, negated BOOLEAN, intransitive BOOLEAN
);

-- One file for a whole segment, in the order of the text. `sentence` is the document's first,
-- counted within the segment. `digest` is that of its file in stored_sources.
CREATE TABLE stored_documents (
    sentence BIGINT, sentences BIGINT, tokens BIGINT, name VARCHAR, path VARCHAR, digest VARCHAR,
    metadata MAP(VARCHAR, VARCHAR)
);

-- The documents with unique names: those that share one are told apart by #1, #2 and so on.
CREATE MACRO named_documents() AS TABLE
SELECT CASE WHEN count(*) OVER (PARTITION BY name) = 1 THEN name
        ELSE name || '#' || row_number() OVER (PARTITION BY name ORDER BY sentence_id)
    END AS document,
    *
FROM stored_documents;

-- The forms of a sentence's tokens.
CREATE MACRO forms_of(tokens) AS [split_part(token, chr(9), 1) FOR token IN tokens];

-- An event's number, from its verb's place. A sentence has at most 10,000 tokens.
CREATE MACRO event_at(sentence_id, token) AS sentence_id * 10000 + token;
