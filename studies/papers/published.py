"""What the papers report. None of these figures is ours."""

CHERSONI = (
    "Chersoni, Santus, Blache and Lenci (2017), “Is Structure Necessary for Modeling Argument "
    "Expectations in Distributional Semantics?”"
)
GREENBERG = (
    "Greenberg, Demberg and Sayeed (2015), “Verb polysemy and frequency effects in thematic fit "
    "modeling”"
)

# Percent, at k = 20: (model, composition) -> metric -> accuracy.
BICKNELL = {
    ("bow", "sum"): {"accuracy1": 59, "accuracy2": 60},
    ("bow", "product"): {"accuracy1": 57, "accuracy2": 56},
    ("boa", "sum"): {"accuracy1": 53, "accuracy2": 58},
    ("boa", "product"): {"accuracy1": 59, "accuracy2": 57},
    ("deps", "sum"): {"accuracy1": 62, "accuracy2": 72},
    ("deps", "product"): {"accuracy1": 56, "accuracy2": 68},
}
# Percent, for DEPS: composition -> k -> accuracy.
CHOW = {
    "sum": {10: 68, 20: 62, 30: 64, 40: 64, 50: 66},
    "product": {10: 66, 20: 64, 30: 62, 40: 62, 50: 62},
}
FIRST_FILLERS_OF_STEAL = (
    "BOW car, money, show, base, thief; BOA and DEPS patients show, money, car, base, food; "
    "DEPS agents thief, someone, man, burglar, gang"
)

# Spearman's rho on the 480 experimental items: method -> tensor -> rho.
BY_TENSOR = {
    "centroid": {"SDDM": 0.406, "SDDMX": 0.448, "TypeDM": 0.528},
    "2clusters": {"SDDM": 0.448, "SDDMX": 0.476, "TypeDM": 0.539},
    "onebest": {"SDDM": 0.509, "SDDMX": 0.531, "TypeDM": 0.544},
    "kclusters": {"SDDM": 0.520, "SDDMX": 0.535, "TypeDM": 0.548},
}
# The same for TypeDM: items -> method -> rho.
BY_VERB_TYPE = {
    "polysemous": {"centroid": 0.405, "2clusters": 0.442, "onebest": 0.447, "kclusters": 0.432},
    "monosemous": {"centroid": 0.655, "2clusters": 0.642, "onebest": 0.641, "kclusters": 0.669},
    "filler": {"centroid": 0.313, "2clusters": 0.311, "onebest": 0.223, "kclusters": 0.304},
    "all": {"centroid": 0.464, "2clusters": 0.474, "onebest": 0.452, "kclusters": 0.479},
}
CLUSTERS = {
    "obey": "nine clusters: six single words, {voice, word}, one around law and rule, and one "
    "around order and command",
    "observe": "six clusters, among them {difference, change}, {object, star, bird} and "
    "{rule, custom, law, condition}",
}
