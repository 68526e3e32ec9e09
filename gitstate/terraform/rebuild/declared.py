"""What Terraform code says of each object, as the properties of the type that reads it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from gitstate.live.found import ObjectId
from gitstate.sdk import UNKNOWN, Values
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.terraform.rebuild.write_only import VERSION, arguments, is_made_up, origins


def declared_values(matches: Iterable[Match]) -> dict[ObjectId, list[Values]]:
    """Each instance is one declaration, and a part is one of its parent."""
    declared, templated = defaultdict[ObjectId, list[Values]](list), defaultdict[tuple[str, str], list[Values]](list)
    for match in matches:
        if (found := match.found) and (row := match.search.rule.row):
            attributes = _written(match)
            own = {} if match.is_part else {n: value for n, value in attributes.items() if n in found.type.properties}
            declared[found.id].append({**own, **row.declares(attributes)})
        elif template := match.search.rule.template:
            for type, id, values in template.declares(match.instance.attributes):
                templated[type, id].append(values)
    return {(scope, type, id): [*each, *templated[type, id]] for (scope, type, id), each in declared.items()}


def _written(match: Match) -> Values:
    """What the block sets, even if its value is not known yet. What only the provider fills in is unknown too."""
    written = match.definition.block.written
    after = (match.instance.after or {}).items()
    shown = {name: value for name, value in after if value is not None and (value is not UNKNOWN or name in written)}
    code, block = match.evaluation.code, match.instance.block
    unread = (name for name in arguments(code, block) if name + VERSION in shown)
    return shown | {name: UNKNOWN for name in unread if not is_made_up(code, origins(code, block, name))}
