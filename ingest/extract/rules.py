"""The settings that choose which rules are applied to a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """`scheme` is a key of SCHEMES, and `language` a language's code.

    `labels_agents` is false for a treebank that does not use `obl:agent`, although its scheme has
    that label. The language's agent markers then identify the agents of passives.
    """

    scheme: str
    language: str
    labels_agents: bool = True
