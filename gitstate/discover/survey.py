"""Sorts what a scan finds into what this config declares, what others manage, and the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from gitstate.config import Declaration, ProviderConfig, Tree, resource_types
from gitstate.config.type_hints import hint_for
from gitstate.diagnostics import Failure, error, some, warning
from gitstate.discover.mentions import Mentions
from gitstate.discover.parents import Parents, is_described_by
from gitstate.discover.secrets import SECRET_TEXT, is_plain_key
from gitstate.discover.siblings import SiblingClaims
from gitstate.live.connections import Connections
from gitstate.live.found import Found, ObjectId
from gitstate.live.scan import ScanListener, scan
from gitstate.live.twins import Twins
from gitstate.plan.bind_providers import bind
from gitstate.plan.diff.inline_items import items_apart, whole_of
from gitstate.plan.diff.inline_parts import declared_apart, is_inline
from gitstate.plan.find import FoundObjects, only
from gitstate.plan.read.observe import slot_of
from gitstate.project.project import Project
from gitstate.safety.ownership import meant_among
from gitstate.sdk import ProviderError, Runtime
from gitstate.values.compare import without_apart
from gitstate.values.inputs import HIDDEN, Inputs
from gitstate.values.keys import key_can_change, key_text


class Survey:
    def __init__(
        self, project: Project, types: Collection[str], inputs: Inputs, runtime: Runtime, listener: ScanListener
    ) -> None:
        check_types(tree := project.tree, types)
        self._listener = listener
        self.connections = Connections(runtime)
        self.connections.open(config for config in tree.providers.values() if not config.deferred)
        self.tree = tree = bind(tree, (), self.connections, inputs)[0]
        self.addresses: dict[ObjectId, str] = {}  # of the objects that this config declares or looks up
        self._owners = tree.owners
        # A provider's own name comes first, so that what two of them reach needs no `provider`.
        self._configs = sorted(tree.providers.values(), key=lambda config: config.name != config.provider.name)
        self.diagnostics = self.connections.open(self._configs)
        self._declared = {found.id: found for found in self._observe()}
        scanned = scan(self.connections, self._configs, types=types, properties=True, listener=listener)
        self.diagnostics += scanned.diagnostics
        self._unlisted = scanned.not_looked_for
        self._siblings = SiblingClaims(project, self.connections, inputs)
        self.found = self._siblings.marked(scanned.found)
        self.mentions = Mentions([*self.found, *self._declared.values()], self.connections)
        wholes = {found_id: tree[address] for found_id, address in self.addresses.items()}
        undeclared = [found for found in self.found if found.id not in self._declared and not is_inline(found, wholes)]
        twins = Twins(self._declared.values())
        undeclared = [found for found in undeclared if not twins.of(found)]
        unmanaged = self._findable(self.adoptable(undeclared, types))
        declared = [*self._declared.values(), *self._siblings.claimed.values()]
        apart, items = declared_apart(declared), items_apart(declared)
        self.unmanaged = [
            _without(found, apart.get(found.id, ()), items.get(found.id, {})) for found in _once(unmanaged, wholes)
        ]
        self._warn_of_siblings(undeclared)

    @property
    def complete(self) -> bool:
        return all(diagnostic.code != "scan_incomplete" for diagnostic in self.diagnostics)

    def not_looked_for(self, types: Collection[str]) -> Iterator[str]:
        """Kinds of object, in words."""
        for provider in dict.fromkeys(config.provider for config in self._configs):
            if skipped := [kind.name for kind in provider.types if types and kind.name not in types]:
                yield f"{provider.name}: the types that --type leaves out ({some(sorted(skipped))})"
            yield f"{provider.name}: {provider.not_scanned}"
        yield from self._unlisted

    def config_of(self, found: Found) -> ProviderConfig:
        able = (config for config in self._configs if found.type in config.provider.types)
        return next(c for c in able if self.connections.client(c, found.type).scope == found.client.scope)

    def adoptable(self, undeclared: list[Found], types: Collection[str]) -> list[Found]:
        self._warn_of_ours(undeclared)
        return self._free([found for found in undeclared if found.live.owner is None], types)

    def _observe(self) -> list[Found]:
        bare = only(self.tree, self.tree.resources, keys_only=True)
        declared, objects = FoundObjects(bare, self.connections, may_fail=bare.resources), list[Found]()
        unread = defaultdict(list)
        for address in bare.resources:
            try:
                matches = declared.matches(address)
            except ProviderError as problem:
                unread[problem].append(address)
                continue
            objects += matches
            if len(meant := meant_among(matches, self._owners)) == 1:
                self.addresses.setdefault(meant[0].id, address)
        if unread:
            first, names = next(iter(unread)), [address for addresses in unread.values() for address in addresses]
            message = f"What is declared as {some(names)} can't be read, and may be listed again: {first}"
            self.diagnostics.append(warning("scan_incomplete", message, first.remedy))
        return objects

    def _warn_of_ours(self, undeclared: list[Found]) -> None:
        if ours := [described(found) for found in undeclared if found.live.owner in self._owners]:
            message = f"These belong to {self.tree.owner}, whose config no longer declares them: {some(ours)}."
            remedy = "If this output has replaced the file that declared them, restore that one and write to another."
            self.diagnostics.append(warning("ours_not_declared", message, remedy))

    def _warn_of_siblings(self, undeclared: list[Found]) -> None:
        by_owner = defaultdict(list)
        for found in undeclared:
            if found.id in self._siblings.claimed:
                by_owner[str(found.live.owner)].append(described(found))
        for owner, names in sorted(by_owner.items()):
            self.diagnostics.append(
                warning("declared_elsewhere", f"Left out, as {owner} declares them: {some(names)}.")
            )
        self.diagnostics += self._siblings.diagnostics

    def warn_of_terraform(self) -> None:
        kinds = {found.type for found in self.unmanaged}
        for tree in self._siblings.terraform:
            if names := sorted(kind.name for kind in kinds if tree.terraform and tree.terraform.may_declare(kind)):
                message = f"The Terraform code of {tree.owner} may declare some of what is listed: {some(names)}."
                remedy = "Run `gitstate tf apply` there first, which marks its objects."
                self.diagnostics.append(warning("sibling_unread", message, remedy))

    def _free(self, unmarked: list[Found], types: Collection[str]) -> list[Found]:
        """Without what another tool manages, and what is managed through its parent."""
        parents, all_seen = Parents(self.mentions, self.config_of), self.complete
        if types and (unplaced := [found for found in unmarked if parents.is_missing(found)]):
            wider = scan(self.connections, [self.config_of(found) for found in unplaced], listener=self._listener)
            mentions = Mentions([*self._siblings.marked(wider.found), *self._declared.values()], self.connections)
            parents, all_seen = Parents(mentions, self.config_of), wider.complete
        free, managed, doubtful = [], defaultdict(list), []
        for found in unmarked:
            if found.live.managed_by:
                managed[found.live.managed_by].append(described(found))
            elif not all_seen and parents.is_missing(found):
                doubtful.append(described(found))
            elif not parents.is_anothers(found, self._owners) and not any(
                is_described_by(self.tree[self.addresses[parent.id]], parent, found)
                for parent in parents.of(found)
                if parent.id in self.addresses
            ):
                free.append(found)
        for tool, names in sorted(managed.items()):
            self.diagnostics.append(warning("managed_elsewhere", f"Left out, as managed by {tool}: {some(names)}."))
        if doubtful:
            message = f"Left out, since their parents could not be read and may be another owner's: {some(doubtful)}."
            self.diagnostics.append(warning("scan_incomplete", message, "Allow the parents' type to be scanned."))
        return free

    def _findable(self, objects: list[Found]) -> list[Found]:
        """A key of tags can be made unique, and any other must be so already."""
        counts = Counter(slot_of(found.client, found.key) for found in self.found if not key_can_change(found.type))
        twins = {found.id: found for found in objects if counts[slot_of(found.client, found.key)] > 1}
        for found in twins.values():
            message = f"Left out {described(found)} ({found.live.id}): another object has the same key."
            self.diagnostics.append(warning("object_left_out", message, "Delete or rename one of them."))
        return [found for found in objects if found.id not in twins]


def described(found: Found) -> str:
    which = found.live.id if key_can_change(found.type) else key_text(found.key)
    is_shown = is_plain_key(found.type, found.key) and not SECRET_TEXT.search(which)
    return f"{found.type.name} {which if is_shown else HIDDEN}"


def _once(objects: list[Found], declarations: Mapping[ObjectId, Declaration]) -> Iterator[Found]:
    """Without an item whose parent is among them, or declares the list that it belongs in."""
    ids = {found.id for found in objects}
    for found in objects:
        whole = whole_of(found)
        declaration = declarations.get(whole[0]) if whole else None
        if not (whole and (whole[0] in ids or (declaration and whole[1] in declaration.properties))):
            yield found


def _without(found: Found, names: Collection[str], items: Mapping[str, frozenset[str]]) -> Found:
    read = without_apart(found.live, items, {}).properties
    properties = {name: value for name, value in read.items() if name not in names}
    return replace(found, live=replace(found.live, properties=properties))


def check_types(tree: Tree, types: Collection[str]) -> None:
    if not tree.providers:
        message = f"{tree.owner} names no provider, so there is nowhere to look."
        raise Failure(error("no_provider", message, "Add one under `providers`. `gitstate init` shows how."))
    known = [kind.name for config in tree.providers.values() for kind in config.provider.types]
    for name in types:
        if name not in known:
            remedy = (name not in resource_types() and hint_for(name)) or "`gitstate types` lists them."
            raise Failure(error("unknown_type", f"No provider of this config has the type `{name}`.", remedy))
