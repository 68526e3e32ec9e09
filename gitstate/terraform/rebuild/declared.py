"""What Terraform code says of each object, as the properties of the type that reads it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from gitstate.live.found import ObjectId
from gitstate.sdk import Values
from gitstate.terraform.rebuild.evaluation import Match


def declared_values(matches: Iterable[Match]) -> dict[ObjectId, list[Values]]:
    """Each instance is one declaration, and a part is one of its parent."""
    declared = defaultdict[ObjectId, list[Values]](list)
    for match in matches:
        if (found := match.found) and (row := match.search.rule.row):
            attributes = match.instance.attributes
            own = {} if match.is_part else {n: value for n, value in attributes.items() if n in found.type.properties}
            declared[found.id].append({**own, **row.declares(attributes)})
    return declared
