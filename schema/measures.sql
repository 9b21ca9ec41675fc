-- Every formula, once. O is an observed count and E an expected one; n(t), n(r) and n(f) are the
-- totals of a target, a relation and a filler, and N is the total of all. Logarithms are natural
-- unless the name says otherwise. All arithmetic is in doubles, so nothing overflows.

-- E = n(t) n(r) n(f) / N^2, as in Baroni & Lenci (2010).
CREATE MACRO three_way(n_t, n_r, n_f, n) AS n_t::DOUBLE * n_r * n_f / (n::DOUBLE * n);

-- E = n(t) n(c) / N, for a context c such as (relation, filler).
CREATE MACRO two_way(n_t, n_c, n) AS n_t::DOUBLE * n_c / n;

-- Pointwise mutual information: ln(O / E).
CREATE MACRO pmi_of(o, e) AS ln(o / e);

-- Positive PMI: max(0, ln(O / E)).
CREATE MACRO ppmi_of(o, e) AS greatest(0, pmi_of(o, e));

-- Positive local mutual information: max(0, O ln(O / E)). Imported weights stay as they are.
CREATE MACRO plmi_of(o, e) AS CASE WHEN holds_weights() THEN o::DOUBLE ELSE o * ppmi_of(o, e) END;

-- (O - E) / sqrt(O).
CREATE MACRO t_score_of(o, e) AS (o - e) / sqrt(o);

-- 14 + log2(2 O / (n(t) + n(f))), after Rychly (2008).
CREATE MACRO logdice_of(o, n_t, n_f) AS 14 + log2(2 * o::DOUBLE / (n_t + n_f));

-- One cell's share of the log-likelihood: O ln(O / E), and 0 for an empty cell.
CREATE MACRO cell_likelihood(o, e) AS CASE WHEN o > 0 THEN o * pmi_of(o, e) ELSE 0 END;

-- G^2 of the 2 x 2 table (Dunning 1993), negative where O < E.
CREATE MACRO log_likelihood_of(o, n_t, n_f, n) AS 2 * sign(o - two_way(n_t, n_f, n)) * (
    cell_likelihood(o, two_way(n_t, n_f, n))
    + cell_likelihood(n_t - o, two_way(n_t, n - n_f, n))
    + cell_likelihood(n_f - o, two_way(n - n_t, n_f, n))
    + cell_likelihood(n - n_t - n_f + o, two_way(n - n_t, n - n_f, n))
);

-- log2((O1 / N1) / (O2 / N2)), Hardie's Log Ratio. A count of 0 is taken as 0.5.
CREATE MACRO log_ratio_of(o1, n1, o2, n2) AS
    log2(coalesce(nullif(o1, 0), 0.5) / n1) - log2(coalesce(nullif(o2, 0), 0.5) / n2);

-- NULL for imported counts, whose corpus has no known size.
CREATE MACRO per_million_of(o, tokens) AS 1e6 * o / nullif(tokens, 0);

-- The part of speech of a word: `n` of `sun-god-n`.
CREATE MACRO pos_of(word) AS CASE WHEN ends_with(word, '-pro') THEN 'pro' ELSE word[-1] END;

-- The lemma of a word: `sun-god` of `sun-god-n`.
CREATE MACRO lemma_of(word) AS CASE WHEN ends_with(word, '-pro') THEN word[:-5] ELSE word[:-3] END;

-- `obj-1` of `obj`, and `obj` of `obj-1`.
CREATE MACRO inverse_of(relation) AS
    CASE WHEN ends_with(relation, '-1') THEN relation[:-3] ELSE relation || '-1' END;

-- Whether a relation ties a verb to an argument, or two arguments together.
CREATE MACRO is_argument(relation) AS
    regexp_matches(relation, '^((nsubj|obj|iobj|obl|verb|coargument)(-1)?$|obl:|ARG)');
