"""Which words fill a slot, by each of the models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..schema.database import Database
from .words import if_few

_RANKED = """
WITH cells AS (
    SELECT target, filler, count, frequency, plmi_of(count, expected) AS plmi,
        (sum(count) OVER (PARTITION BY target))::BIGINT AS slot_frequency
    FROM {cells} WHERE list_contains($targets::VARCHAR[], target)
)
SELECT target, filler, count, plmi,
    row_number() OVER (PARTITION BY target ORDER BY plmi DESC, filler) AS rank, slot_frequency
FROM cells
WHERE may_fill(filler, frequency, plmi, $pos, $min_count)
QUALIFY rank <= $k
ORDER BY target, rank
"""
ALL = 2**62


@dataclass(frozen=True)
class Route:
    """Which counts lead from a given word to the fillers of a slot."""

    model: str  # deps, coargument, boa or bow
    pos: tuple[str, ...]
    relations: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # for co-arguments: the given word's own relations


def top_fillers(
    db: Database,
    route: Route,
    targets: Sequence[str],
    *,
    k: int,
    min_count: int,
    expected: str,
    transitive: bool,
) -> pa.Table:
    """Columns: target, filler, count, plmi, rank, and slot_frequency, the count of all fillers."""
    relations = list(route.relations)
    arguments: dict[str, dict[str, Any]] = {
        "deps": {
            "relations": relations,
            "expected": expected,
            "transitive": transitive,
            "few": if_few(targets),
        },
        "coargument": {"given": list(route.given), "relations": relations},
    }
    bound = arguments.get(route.model, {})
    cells = f"{route.model}_cells({', '.join('$' + name for name in bound)})"
    return db.table(
        _RANKED.format(cells=cells.replace("$few", "$few::VARCHAR[]")),
        **bound,
        targets=list(targets),
        pos=list(route.pos),
        min_count=min_count,
        k=k,
    )
