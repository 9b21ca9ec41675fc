-- The views. Each one's comment is its description; columns.py describes their columns.

-- One row per word.
CREATE VIEW words AS
SELECT word, lemma_of(word) AS lemma, pos_of(word) AS pos, frequency FROM pooled_words(NULL);

-- The inflected forms seen for each word, in lower case.
CREATE VIEW forms AS SELECT form, word, count FROM pooled_forms(NULL);

-- One row per triple, from head to dependent, summed over corpora.
CREATE VIEW triples AS FROM pooled_triples(NULL);

-- Two noun arguments of one occurrence of a verb, each pair once, in the order nsubj, obj, iobj, obl.
CREATE VIEW coarguments AS FROM pooled_coarguments(NULL);

-- The triples and their inverses: the tensor that is weighted.
CREATE VIEW links AS FROM pooled_links(NULL);

-- Every link, with its three-way expected count and its PLMI.
CREATE VIEW plmi AS FROM weighted_links(NULL);

-- The links with a PLMI above 0, ranked within each target and relation.
CREATE VIEW top_fillers AS
SELECT target, relation, filler, count, plmi,
    row_number() OVER (PARTITION BY target, relation ORDER BY plmi DESC, filler) AS rank
FROM weighted_links(NULL) WHERE plmi > 0;

-- The bag of arguments: each word's partners in any argument relation, ranked.
CREATE VIEW boa_fillers AS
SELECT target, filler, count, plmi_of(count, expected) AS plmi,
    row_number() OVER (PARTITION BY target ORDER BY plmi DESC, filler) AS rank
FROM boa_cells(NULL) WHERE plmi > 0 AND NOT holds_weights();

-- The bag of words: the nouns and verbs near each word, ranked.
CREATE VIEW bow_fillers AS
SELECT target, filler, count, plmi_of(count, expected) AS plmi,
    row_number() OVER (PARTITION BY target ORDER BY plmi DESC, filler) AS rank
FROM bow_cells(NULL) WHERE plmi > 0;

-- Nouns and verbs within the window (2 tokens by default) in one sentence, in both directions.
CREATE VIEW window_pairs AS FROM window_counts(NULL);

-- Association measures for every link, from its 2 x 2 table within its relation.
CREATE VIEW associations AS FROM associations_of(NULL);

-- One row per corpus. Tokens are syntactic words, punctuation included.
CREATE VIEW corpora AS
SELECT corpus, count(*) AS files, sum(sentences)::BIGINT AS sentences, sum(tokens)::BIGINT AS tokens,
    string_agg(DISTINCT scheme, ', ' ORDER BY scheme) AS scheme
FROM files GROUP BY corpus ORDER BY corpus;

-- One row per file that was counted.
CREATE VIEW files AS
SELECT corpus, path, format, scheme, sentences, tokens, left_out
FROM stored_sources WHERE format <> 'inherited';

-- The words of each corpus.
CREATE VIEW corpus_words AS
SELECT corpus, word, lemma_of(word) AS lemma, pos_of(word) AS pos, frequency,
    per_million_of(frequency, tokens) AS per_million
FROM words_by_corpus();

-- The triples of each corpus.
CREATE VIEW corpus_triples AS
SELECT * EXCLUDE (tokens), per_million_of(count, tokens) AS per_million FROM triples_by_corpus();

-- The links of each corpus, weighted by that corpus's own marginals.
CREATE VIEW corpus_plmi AS
SELECT * EXCLUDE (tokens), per_million_of(count, tokens) AS per_million FROM plmi_by_corpus();

-- One row per document of the stored text. metadata['genre'] reads a field.
CREATE VIEW documents AS SELECT document, corpus, path, tokens, metadata FROM named_documents();

-- One row per sentence of the stored text.
CREATE VIEW sentences AS
SELECT sentence_id, document, line, array_to_string(forms_of(tokens), ' ') AS text
FROM stored_sentences
JOIN (
    SELECT document, unnest(range(sentence_id, sentence_id + sentences)) AS sentence_id
    FROM named_documents()
) USING (sentence_id);

-- One row per occurrence of a verb in the stored text.
CREATE VIEW events AS
SELECT event_at(sentence_id, token) AS event, sentence_id, verb, frame, passive, negated,
    intransitive
FROM stored_events;

-- The participants of each event, folded as in triples: the subject of a passive is its obj.
CREATE VIEW arguments AS
SELECT event_at(sentence_id, token) AS event, relation, filler
FROM stored_occurrences WHERE ends_with(target, '-v') AND is_argument(relation);
