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
FURTHER_WORD, WORD_WITHOUT_VERB = 0.7, 0.9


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

# The terms of the score, by agreement with the ratings of SP-10K and DTFit,
# and with held-out text.
FIT = _by_kind(
    guess=(0.21, 0, 0.65),
    contrast=(0, 0, 0.91),
    centroid_syntax=(0.35, 0, 0.39),
    centroid_topic=(0, 0.59, 1.5),
    cosine_topic=(0.26, 1.9, 2.9),
    association=(0.22, 0.19, 0.31),
    count=(0.069, 0.24, 0.17),
    company=(0.041, 0.15, 0.36),
    like_fillers=(0, 0, 0.93),
    like_one_filler=(0.76, 0.48, 1.1),
    like_givers=(0, 1.1, 1.2),
    like_one_giver=(0.19, 0.47, 1.2),
    base_rate=(0.079, 0.063, 0),
    affinity=(0.31, 0, 0),
    slot_share=(0.22, 0, 0.16),
)
FIT_WITH_VECTORS = _by_kind(
    guess=(0.27, 0.28, 0.75),
    contrast=(0, 0, 0.45),
    centroid_syntax=(0.19, 0, 0.29),
    centroid_topic=(0, 0.14, 0.81),
    centroid_pretrained=(0.14, 0.6, 1.9),
    cosine_topic=(0, 0.9, 1.5),
    cosine_pretrained=(1.5, 3.2, 5.1),
    association=(0.2, 0.16, 0.22),
    count=(0.061, 0.2, 0.14),
    company=(0, 0.082, 0.2),
    like_fillers=(0, 0, 0.49),
    like_one_filler=(0.65, 0.58, 0.88),
    like_givers=(0, 0.6, 0.72),
    like_one_giver=(0.13, 0.4, 0.82),
    base_rate=(0.07, 0.057, 0.02),
    affinity=(0.3, 0, 0),
    slot_share=(0.22, 0, 0.12),
)


def weights_of(kind: str, pretrained: bool) -> tuple[dict[str, float], dict[str, float]]:
    """Of the back-off, and of the score."""
    if pretrained:
        return BACKOFF_WITH_VECTORS[kind], FIT_WITH_VECTORS[kind]
    return BACKOFF[kind], FIT[kind]
