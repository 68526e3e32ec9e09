"""Which project declares the object that a lookup means, judged by written keys alone."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitstate.changes.deletion_policy import deletion_of
from gitstate.config import DEFAULT_ENVIRONMENT, Declaration, Estate, Producer, Ref, Tree, masked, references
from gitstate.config.expand.lookups import may_share_scope, written_attribute
from gitstate.config.expressions.deferred import with_references
from gitstate.diagnostics import Diagnostic, error
from gitstate.history.files import Store
from gitstate.project.headers import environments_near
from gitstate.project.listed import listed_owners
from gitstate.project.terraform_objects import as_declared, may_still_declare
from gitstate.sdk import Field
from gitstate.values.compare import canonical
from gitstate.values.keys import key_can_change, key_text


def with_producers(tree: Tree, store: Store) -> Tree:
    """The same tree, in which each lookup of what another project declares says so. This loads them all."""
    found = {
        address: replace(lookup, producer=producers[0])
        for address, lookup in _plain_lookups(tree)
        if (producers := _Index.of(store, tree).producers(tree, lookup))
    }
    return replace(tree, resources={**tree.resources, **found}) if found else tree


def looked_up_owners(tree: Tree, store: Store) -> set[str]:
    """Those that declare what the tree's own lookups mean."""
    lookups = _plain_lookups(tree := as_declared(tree))
    owners = {each.tree.owner for _, lookup in lookups for each in _Index.of(store, tree).producers(tree, lookup)}
    return owners | listed_owners(tree, store)


def broken_lookups(tree: Tree, before: Store, now: Store) -> Iterator[Diagnostic]:
    """The lookups whose objects another project declared, and now deletes or gives another key."""
    for address, lookup in _plain_lookups(tree := as_declared(tree)):
        if lookup.lookup is not True or _Index.of(now, tree).producers(tree, lookup):
            continue
        for old in _Index.of(before, tree).producers(tree, lookup)[:1]:
            if _takes_away(old, now):
                message = (
                    f"{address}: this lookup of {tree.owner} finds {old.address} of {old.tree.owner}, which no longer "
                    f"declares a {lookup.type.name} with {key_text(masked(lookup.key))}."
                )
                remedy = f"Change the lookup too, or read an output, as `projects.{old.tree.header.project}.NAME`."
                yield error("lookup_broken", message, remedy, lookup.location, address)


def _takes_away(old: Producer, now: Store) -> bool:
    estate, theirs = Estate.of(now), old.declaration
    folders = estate.folders.get(old.tree.header.project, ())
    tree = estate.loaded(folders[0], old.tree.environment).tree if folders else None
    if tree is None or not tree.declared or (tree.terraform and may_still_declare(tree, old)):
        return False  # no run of this commit is sure to touch it
    new = as_declared(tree).resources.get(old.address)
    if new and new.type is theirs.type and (new.lookup or key_can_change(new.type)):
        return not new.lookup
    return deletion_of(old.address, theirs.deletion, [tree.removed]).policy not in ("keep", "forget")


def _plain_lookups(tree: Tree) -> list[tuple[str, Declaration]]:
    return [(address, each) for address, each in tree.resources.items() if each.lookup and not each.producer]


class _Index:
    """What every project manages: in its named environments, and in one more if it has that too."""

    def __init__(self, store: Store, environment: str) -> None:
        self._environment = environment
        self._having: dict[str, list[Producer]] = defaultdict(list)
        estate = Estate.of(store)
        for folder, header in estate.headers.items():
            for name in environments_near(header, environment) if header else ():
                if tree := estate.loaded(folder, name).tree:
                    self._add(as_declared(tree))

    def _add(self, tree: Tree) -> None:
        for address, declaration in tree.resources.items():
            for part in () if declaration.lookup else _parts(declaration):
                self._having[part].append(Producer(tree, address))

    @classmethod
    def of(cls, store: Store, tree: Tree) -> _Index:
        return store.once((cls, tree.environment), lambda: cls(store, tree.environment))

    def producers(self, tree: Tree, lookup: Declaration) -> list[Producer]:
        """Where environments declare the same key, the one that an output would be read from."""
        fewest = min((self._having.get(part, []) for part in _parts(lookup)), key=len)
        found = [e for e in fewest if e.tree.owner != tree.owner and _same(tree, lookup, e.tree, e.declaration)]
        for name in (self._environment, DEFAULT_ENVIRONMENT):
            if nearest := [each for each in found if each.tree.environment == name]:
                return nearest
        return found


def _parts(declaration: Declaration) -> Iterator[str]:
    """A lookup can mean an object only if that has all of these."""
    kind = declaration.type
    yield kind.name
    for name, spec in kind.key.items():
        value = written_attribute(declaration, name)
        if spec.entries and isinstance(value, dict):
            yield from (json.dumps([kind.name, name, *entry]) for entry in value.items() if not references(entry[1]))
        elif value is not None and not references(value) and not (spec.within or spec.holds):
            yield json.dumps([kind.name, name, canonical(spec, value)], sort_keys=True)


def _same(tree: Tree, lookup: Declaration, other: Tree, theirs: Declaration) -> bool:
    """A parent's id is equal if the parent is, and may be equal to any that is written out."""

    def equal(ours: Any, their: Any, spec: Field | None) -> bool:
        ids = [each for each in (ours, their) if isinstance(each, Ref) and each.kind == "resource"]
        if len(ids) == 2:
            parents = sorted([(tree, tree[ours.name]), (other, other[their.name])], key=lambda pair: not pair[1].lookup)
            return bool(parents[0][1].lookup) and _same(*parents[0], *parents[1])
        if ids:
            return True
        if spec and spec.entries and isinstance(ours, dict) and isinstance(their, dict):
            return all(name in their and equal(value, their[name], None) for name, value in ours.items())
        if spec and not references([ours, their]):
            return bool(canonical(spec, ours) == canonical(spec, their))
        first, second = with_references([ours, their], lambda ref: replace(ref, name=""))
        return bool(first == second)

    return (
        lookup.type is theirs.type
        and may_share_scope(lookup, theirs)
        and all(
            equal(value, written_attribute(theirs, name), lookup.type.key[name]) for name, value in lookup.key.items()
        )
    )
