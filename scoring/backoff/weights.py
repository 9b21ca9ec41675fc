"""The model's fitted constants. docs/backoff.md says what each was fitted on.

A weight is given for each kind of table: `core` joins a verb with its agent or patient and a noun
with its modifier, `oblique` joins a verb with any other role, and `participant` joins two nouns.
"""

KINDS = ("core", "oblique", "participant")
SPACES = ("syntax", "topic", "pretrained")

# Taken from every count, and added to their total, for the back-off to share out.
DISCOUNT, CONCENTRATION = 0.78, 500.0
# The back-off takes the base rate to the power 1 - FLATTENING: the vectors tell frequency too.
FLATTENING = 0.28
# The powers of the given words' opinions: beside a verb, and when several stand without one.
FURTHER_WORD, WORD_WITHOUT_VERB = 0.5, 0.75


def _by_kind(**terms: tuple[float, float, float]) -> dict[str, dict[str, float]]:
    return {kind: {name: row[at] for name, row in terms.items()} for at, kind in enumerate(KINDS)}


# The terms of the back-off distribution, by the likelihood of held-out text.
BACKOFF = _by_kind(
    guess=(3.89, 2.52, 3.16),
    contrast=(3.56, 2.79, 3.48),
    centroid_syntax=(0.5, 1.36, 0.64),
    centroid_topic=(-1.27, 0.21, 0.27),
    cosine_syntax=(0.13, 1.32, -0.72),
    cosine_topic=(-0.19, -0.39, -1.29),
    company=(0.09, 0.24, 0.38),
)
BACKOFF_WITH_VECTORS = _by_kind(
    guess=(2.33, 1.46, 3.4),
    contrast=(2.92, 2.06, 5.03),
    centroid_syntax=(1.84, 2.33, 0.94),
    centroid_topic=(0.56, 0.91, -0.9),
    centroid_pretrained=(-1.15, -0.2, -0.53),
    cosine_syntax=(0.51, 0.32, -0.79),
    cosine_topic=(-0.46, -0.45, -0.47),
    cosine_pretrained=(0.89, 1.3, -1.05),
    company=(0.19, 0.25, 0.34),
)

# The terms of the score, by agreement with the ratings of SP-10K and DTFit.
FIT = _by_kind(
    guess=(0.31, 0, 0.69),
    contrast=(0, 0, 1.2),
    centroid_syntax=(0.53, 0, 0.5),
    centroid_topic=(0, 0.57, 1.7),
    cosine_topic=(0.53, 2.6, 3.3),
    association=(0.15, 0.13, 0.21),
    count=(0.061, 0.24, 0.18),
    company=(0.11, 0.2, 0.39),
    like_fillers=(0, 0, 1.2),
    like_one_filler=(0.7, 0, 1.1),
    like_givers=(0, 0.87, 1.4),
    like_one_giver=(0, 0, 1.1),
    base_rate=(0.076, 0.06, 0),
    affinity=(0.34, 0, 0),
    slot_share=(0.18, 0.12, 0.19),
)
FIT_WITH_VECTORS = _by_kind(
    guess=(0.3, 0.18, 0.8),
    contrast=(0, 0, 0.69),
    centroid_syntax=(0.41, 0, 0.5),
    centroid_topic=(0, 0, 0.99),
    centroid_pretrained=(0.51, 0.71, 2.2),
    cosine_topic=(0, 0.94, 1.6),
    cosine_pretrained=(2.2, 4.8, 5.8),
    association=(0.14, 0.084, 0.16),
    count=(0.06, 0.18, 0.15),
    company=(0.06, 0.071, 0.22),
    like_fillers=(0, 0, 0.62),
    like_one_filler=(0.75, 0, 0.89),
    like_givers=(0, 0, 0.78),
    like_one_giver=(0, 0, 0.8),
    base_rate=(0.069, 0.061, 0),
    affinity=(0.38, 0, 0),
    slot_share=(0.2, 0.07, 0.15),
)
