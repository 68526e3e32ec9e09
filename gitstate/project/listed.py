"""What other projects declare that a `lookup: all` would find, judged by written keys alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from gitstate.config import Declaration, Estate, Header, Producer, Tree
from gitstate.config.expand.lookups import has_open_entries, is_listed, written_attribute
from gitstate.config.expand.projects import matching_environment
from gitstate.config.lookup_types import filters, is_list, named_type
from gitstate.history.files import Store
from gitstate.project.headers import environments_near, named_environments


def listed_owners(tree: Tree, store: Store) -> set[str]:
    lists = [each for each in tree.resources.values() if is_list(each.type)]
    others = [each.tree for lookup in lists for each in listed_by_others(tree, lookup, store)]
    return {each.owner for each in (*others, *(e for lookup in lists for e in code_that_may_add(tree, lookup, store)))}


def lost_items(tree: Tree, before: Store, now: Store) -> bool:
    """Whether one of its lists loses an item that another project declared. At the head, nothing may link the two."""

    def items(lookup: Declaration, store: Store) -> set[tuple[str, str]]:
        return {(each.tree.owner, each.address) for each in listed_by_others(tree, lookup, store)}

    return any(items(each, before) - items(each, now) for each in tree.resources.values() if is_list(each.type))


def listed_by_others(tree: Tree, lookup: Declaration, store: Store) -> Iterator[Producer]:
    for each in _Index.of(store, tree.environment).candidates(lookup):
        if _is_near(tree, each.tree) and is_listed(lookup, each.declaration):
            yield each


def code_that_may_add(tree: Tree, lookup: Declaration, store: Store) -> list[Tree]:
    """The Terraform projects with resources of the type. Only Terraform can say whether they have the key."""
    kind, others = named_type(lookup.type), _Index.of(store, tree.environment).root_modules
    return [each for each in others if each.terraform and _is_near(tree, each) and each.terraform.may_declare(kind)]


def _is_near(tree: Tree, other: Tree) -> bool:
    return other.header.project != tree.header.project and other.environment in environments_for(tree, other.header)


def listed_in(other: Tree, lookup: Declaration) -> list[Producer]:
    return [Producer(other, address) for address, each in other.resources.items() if is_listed(lookup, each)]


def environments_for(tree: Tree, other: Header) -> list[str]:
    """Those of another project that a tree's lists are about. Several, if nothing says which."""
    read = [owner.partition("/")[2] for owner in sorted(tree.reads) if owner.partition("/")[0] == other.project]
    matching = matching_environment(other, tree.environment)
    return read or ([matching] if matching else named_environments(other))


class _Index:
    """What every project manages, by type and by tag."""

    def __init__(self, store: Store, environment: str) -> None:
        self.root_modules: list[Tree] = []
        self._having: dict[tuple[object, ...], list[Producer]] = defaultdict(list)
        estate = Estate.of(store)
        for folder, header in estate.headers.items():
            for name in environments_near(header, environment) if header else ():
                if (tree := estate.loaded(folder, name).tree) and tree.terraform:
                    self.root_modules.append(tree)
                elif tree:
                    for address in (address for address, each in tree.resources.items() if not each.lookup):
                        self._add(Producer(tree, address))

    @classmethod
    def of(cls, store: Store, environment: str) -> _Index:
        return store.once((cls, environment), lambda: cls(store, environment))

    def candidates(self, lookup: Declaration) -> list[Producer]:
        kind = named_type(lookup.type)
        choices = [self._having.get((kind,), [])]
        for name, value in lookup.key.items():
            for entry, text in value.items() if filters(kind)[name].entries and isinstance(value, dict) else ():
                if isinstance(text, str):
                    slots = (kind, name, entry, text), (kind, name, entry, None), (kind, name)
                    choices.append([*dict.fromkeys(each for slot in slots for each in self._having.get(slot, ()))])
        return min(choices, key=len)

    def _add(self, producer: Producer) -> None:
        declaration, kind = producer.declaration, producer.declaration.type
        self._having[kind,].append(producer)
        for name in (name for name, spec in filters(kind).items() if spec.entries):
            if has_open_entries(declaration, name):
                self._having[kind, name].append(producer)
            for entry, text in written_attribute(declaration, name).items():
                self._having[kind, name, entry, text if isinstance(text, str) else None].append(producer)
