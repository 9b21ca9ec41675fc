"""Princeton WordNet 3.0: the senses of English nouns and verbs. LICENSE.txt has its terms."""
