"""Whether a Terraform project that has no record has any objects, which only their marks can show."""

from __future__ import annotations

from gitstate.config import Tree
from gitstate.live.connections import Connections
from gitstate.live.scan import scan
from gitstate.project.terraform_objects import marked_types
from gitstate.sdk import ProviderError


def has_objects(tree: Tree, connections: Connections) -> bool | None:
    """None if some of its types can't be listed, or none has a mark."""
    places = marked_types(tree)
    is_sure = bool(places)
    for config, names in places:
        try:
            listed = scan(connections, [config], types=names)
        except ProviderError:
            is_sure = False
            continue
        if any(found.live.owner in tree.owners for found in listed.found):
            return True
        is_sure &= listed.complete and names <= {kind.name for kind in config.provider.types}
    return False if is_sure else None
