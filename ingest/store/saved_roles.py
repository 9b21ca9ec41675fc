"""Which role definitions an index has after it takes in counts that bring their own."""

import logging
from collections.abc import Mapping

from ...schema.manifest import Manifest

log = logging.getLogger("themafit")

SavedRoles = dict[str, list[str]]


def roles_after_adding(manifest: Manifest, incoming: Mapping[str, SavedRoles]) -> SavedRoles:
    """Return the roles to save, and report each source in `incoming` that defines one otherwise.

    An index that holds counts keeps its roles, since a new definition would change its scores.
    An empty index takes those of the first source.
    """
    roles = manifest.roles
    if not manifest.segments:
        roles = next(iter(incoming.values()), {}) | roles
    for source, theirs in incoming.items():
        for role in sorted(roles | theirs):
            if set(roles.get(role, ())) != set(theirs.get(role, ())):
                relations = ",".join(theirs.get(role, ()))
                log.warning(
                    "Note: %s %s, unlike this index, whose roles stay as they are. "
                    "To follow it, run: themafit roles INDEX %s",
                    source,
                    f"defines the role {role} as {relations}"
                    if relations
                    else f"has no definition of its own for the role {role}",
                    f"{role}={relations}",
                )
    return roles
