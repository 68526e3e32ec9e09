"""One commit's config for one environment, with includes, variables, modules and loops all expanded."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from gitstate.config.deletion import Deletion, Removal
from gitstate.config.expressions.deferred import masked, references
from gitstate.config.terraform.root_module import RootModule
from gitstate.config.values import fingerprint
from gitstate.diagnostics import Diagnostic, Location
from gitstate.graphs import reachable
from gitstate.sdk import Provider, ResourceType, Values, is_known

CONFIG_NAME = "gitstate.yaml"
DEFAULT_ENVIRONMENT = "default"

LockKind = Literal["git", "file", "none"]


@dataclass(frozen=True)
class ProviderConfig:
    name: str
    provider: type[Provider]
    settings: Values  # plain data
    location: Location = field(compare=False)
    deferred: Values = field(default_factory=dict)  # the settings that only a run knows, which `settings` lacks

    @property
    def parents(self) -> frozenset[str]:
        """The addresses that its settings refer to. Each of its resources depends on them."""
        return _addresses(self.deferred.values())

    @property
    def hosts(self) -> frozenset[str]:
        """Those that say where its objects are, as opposed to giving a credential."""
        return _addresses(value for name, value in self.deferred.items() if not self.provider.settings[name].sensitive)


def _addresses(values: Iterable[object]) -> frozenset[str]:
    return frozenset(ref.name for ref in references(list(values)) if ref.kind == "resource")


@dataclass(frozen=True, eq=False)
class Declaration:
    """One object, as one commit declares it.

    Values are JSON data whose leaves may be deferred (see `deferred.py`). What is not deferred already has the type
    that its schema wants, and nulls are dropped, except in free-form data.
    """

    address: str
    type: type[ResourceType]
    provider: ProviderConfig
    key: Values
    properties: Values
    depends_on: frozenset[str]  # written or implied; never its own address
    parents: frozenset[str]  # those of `depends_on` that its key refers to
    location: Location
    deletion: Deletion = "if_empty"  # after the defaults of the environment, the project and `adopt`
    created_deletion: Deletion | None = None  # a stated default, which `adopt` doesn't overrule for what we created
    adopt: bool | str = False
    adopt_id: str | None = None
    ignore: tuple[tuple[str | int, ...], ...] = ()  # paths: a property, then mapping keys and list indexes
    lookup: bool | Literal["all"] = False  # for "all", and with an id for its key, `type` is one of `lookup_types`
    timeout: float | None = None  # seconds
    lines: Mapping[str, Location] = field(default_factory=dict)  # of each key attribute and property
    advice: str = ""  # how to set its options, if it comes from a provider's file
    producer: Producer | None = None  # for a lookup of what another project manages
    follows: frozenset[str] = frozenset()  # those of `depends_on` that only go first, and that it does not use
    is_borrowed: bool = False  # it is written in another project, and one of that project's outputs needs it

    @property
    def meaning(self) -> Hashable:
        """All of it but where it was written."""
        return self.own_meaning, self.producer and self.producer.meaning

    @property
    def own_meaning(self) -> Hashable:
        what = [self.type.name, self.provider.settings, self.provider.deferred, self.key, self.properties]
        options = self.deletion, self.adopt, self.adopt_id, frozenset(self.ignore), self.lookup, self.timeout
        return fingerprint(what), self.depends_on, options, self.created_deletion

    def deletion_for(self, is_created: bool) -> Deletion:
        """For an object that we did or didn't create."""
        return self.created_deletion if is_created and self.adopt and self.created_deletion else self.deletion

    def where(self, name: str) -> Location:
        return self.lines.get(name, self.location)


@dataclass(frozen=True, eq=False)
class Producer:
    """Where another project of the same commit declares an object."""

    tree: Tree
    address: str

    @property
    def declaration(self) -> Declaration:
        return self.tree[self.address]

    def is_like(self, other: Producer) -> bool:
        """Whether it is the same resource, at an earlier commit."""
        return self.address == other.address and self.tree.owner in other.tree.owners

    @cached_property
    def meaning(self) -> Hashable:
        """All that its project says which could change the object."""
        resources = self.tree.resources
        needed = reachable([self.address], lambda address: resources[address].depends_on & resources.keys())
        return self.tree.owner, frozenset((address, resources[address].own_meaning) for address in needed)

    @cached_property
    def fixed(self) -> Values:
        """The properties that the commit alone gives the object, and that may make it, or its value, anew."""
        theirs = self.declaration
        ignored = {path[0] for path in theirs.ignore}
        specs = {name: theirs.type.properties[name] for name in theirs.properties if name not in ignored}
        values = {
            name: masked(theirs.properties[name]) for name, spec in specs.items() if spec.immutable or spec.generates
        }
        return {name: value for name, value in values.items() if is_known(value)}

    @cached_property
    def hidden(self) -> frozenset[str]:
        """The properties that a secret flows into."""
        properties = self.declaration.properties.items()
        return frozenset(name for name, value in properties if any(ref.hidden for ref in references(value)))


@dataclass(frozen=True)
class Header:
    """What `gitstate.yaml` says by itself, before an environment is chosen."""

    project: str
    environments: tuple[str, ...]  # names and globs as declared; empty when there is only `default`
    lock: LockKind | None


@dataclass(frozen=True, eq=False)
class Tree:
    header: Header
    environment: str
    commit: str | None  # None for the working tree or the index
    folder: str  # of gitstate.yaml, from the repository's root; "" for the root

    declared: bool = True
    """False when this commit has no such environment. Only `removed` and `takes_over` are then filled in."""

    providers: Mapping[str, ProviderConfig] = field(default_factory=dict)  # implicit ones too
    resources: Mapping[str, Declaration] = field(default_factory=dict)  # each after all that it depends on
    outputs: Values = field(default_factory=dict)
    lost_outputs: Values = field(default_factory=dict)  # those that need a provider which is not installed
    output_uses: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For each output, a null one too, the addresses whose declared values went into it."""

    reads: frozenset[str] = frozenset()  # the owners whose outputs it uses
    parameters: tuple[str, ...] = ()
    removed: Mapping[str, Removal] = field(default_factory=dict)
    takes_over: tuple[str, ...] = ()  # the project's and the environment's
    warnings: tuple[Diagnostic, ...] = ()
    names: frozenset[str] = frozenset()  # of the top level's resources and modules, even those that are switched off
    files: frozenset[str] = frozenset()  # all that it was read from
    sources: frozenset[str] = frozenset()  # those that are config or code, and not data such as an archive's
    terraform: RootModule | None = None  # for a root module, which then has no resources

    @property
    def owner(self) -> str:
        return f"{self.header.project}/{self.environment}"

    @property
    def owners(self) -> tuple[str, ...]:
        """Those whose marks count as ours: our own, then those of `takes_over`."""
        return tuple(dict.fromkeys([self.owner, *self.takes_over]))

    def dependents(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for address, declaration in self.resources.items():
            for other in declaration.depends_on:
                found.setdefault(other, []).append(address)
        return found

    def __getitem__(self, address: str) -> Declaration:
        return self.resources[address]
