"""The object that a lookup means when another project declares it: the one that a run of that project would leave."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gitstate.config import Producer
from gitstate.config.terraform_outputs import TerraformOutput
from gitstate.live.found import Found
from gitstate.live.key_index import KeyIndex
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.ownership import shows_owner
from gitstate.sdk import Values, is_known
from gitstate.values.compare import differences, forces_replace
from gitstate.values.keys import key_can_change, whole_parts


def produced(version: Version, old: OldObjects, key: Values, found: Found | None) -> Found | None:
    """`found` is what its key finds. None if that project has yet to make the object, or to make it again."""
    producer = version.declaration.producer
    assert producer
    if version.declaration.type is TerraformOutput and not old.lineage.connections.offline:
        return found if found and not found.live.unfinished else None  # its reader has followed the tags
    for each in [found] if found else _under_former_keys(version, old, key, producer):
        owners = (*producer.tree.owners, *old.lineage.owners)  # ours, if it is moving there
        is_theirs = each.live.owner in owners or not shows_owner(each) or (found and producer.declaration.adopt)
        if is_theirs and not is_to_be_replaced(each, producer):
            return replace(each, client=version.client)
    return None


def gets_key_in_place(found: Found, key: Values, producer: Producer) -> bool:
    """For an object under its resource's earlier key: whether its project keeps it for that resource."""
    kind, index = found.type, KeyIndex([found])
    if not (key_can_change(kind) and is_known(key) and whole_parts(kind, key) == whole_parts(kind, found.key)):
        return False
    others = (each for each in producer.tree.resources.values() if each.type is kind and not each.lookup)
    return not any(map(index.to, others)) and not is_to_be_replaced(found, producer)


def _under_former_keys(version: Version, old: OldObjects, key: Values, producer: Producer) -> Iterator[Found]:
    for identity in version.identity.line:
        formers = (each.declaration.producer for each in identity.versions)
        if identity is not version.identity and any(each and each.is_like(producer) for each in formers):
            yield from (found for found in old.of(identity) if gets_key_in_place(found, key, producer))


def is_to_be_replaced(found: Found, producer: Producer) -> bool:
    """Going by its fields. A replace that only a server's dry run would show is not foreseen."""
    specs, live = found.type.properties, found.live.properties
    fixed = {name: value for name, value in producer.fixed.items() if name in live and specs[name].immutable}
    differing = differences(found.type, found.live, fixed, {}).keys() & fixed.keys()
    return any(forces_replace(specs[name], live[name], fixed[name]) for name in differing)
