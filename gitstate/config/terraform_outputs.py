"""A root module's output, as a lookup in the tree that reads it. Only Terraform can answer it, in a run."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gitstate.config.expressions.deferred import Ref
from gitstate.config.problems import Problem, unknown
from gitstate.config.terraform.root_module import OWN_VARIABLES
from gitstate.config.tree import Declaration, Producer, ProviderConfig, Tree
from gitstate.diagnostics import Location
from gitstate.sdk import (
    Connection,
    Desired,
    Field,
    Live,
    Marking,
    Provider,
    ProviderError,
    Query,
    ResourceType,
    Runtime,
    Values,
)

_PART = re.compile(r'\[("(?:\\.|[^"\\])*"|-?\d+)\]')
_WHOLE = re.compile(rf"(.*?\boutput\.[\w-]+)((?:{_PART.pattern})+)")


class TerraformOutput(ResourceType):
    """Its `code` differs between commits as a tag may, so the planner takes all its versions for one line."""

    name = "terraform.output"
    doc = "An output of a Terraform project."
    key = {
        "name": Field({"type": "string"}, "The label of its block.", required=True),
        "path": Field({"type": "array"}, "The indexes that lead to the part that is read."),
        "code": Field({"type": "object"}, "A digest of all that it is made from.", required=True, entries=True),
    }
    properties = {
        "code": key["code"],
        "value": Field({}, "What it comes to."),
        "secret": Field({}, "The same, if its block says `sensitive`.", sensitive=True),
    }
    marking = Marking.NEVER
    connection: OutputReader

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.connection.read([query.key for query in queries])

    def scan(self) -> Sequence[Query]:
        return ()

    def create(self, desired: Desired) -> Live:
        raise NotImplementedError

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError

    def delete(self, live: Live, force: bool) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Question:
    """One commit's lookup of an output."""

    lookup: Declaration
    is_head: bool
    may_be_applied: bool  # so that a plan can't do without the answer
    is_reviewed: bool  # False for a commit of a merged branch that no run has named
    is_in_key: bool


class NeverRead(ProviderError):
    """No run of any project can have got a value from this version of the code."""


class OutputReader(Connection):
    """For one environment of one Terraform project."""

    def __init__(self, owner: str) -> None:
        self.owner, self.attributes = owner, {}

    def scope(self, kind: type[ResourceType]) -> str:
        return self.owner

    @abstractmethod
    def expect(self, questions: Sequence[Question]) -> None:
        """A key has only a digest, so the code comes this way, before any read. The newest are first."""

    @abstractmethod
    def read(self, keys: Sequence[Values]) -> list[list[Live]]:
        """An answer is `unfinished` while its project has yet to make what it is from, as that commit declares it."""

    @abstractmethod
    def in_part(self, key: Values, *, after_run: bool) -> Values:
        """For a key that was read: the properties of a list or a mapping with only some items known, or else none."""

    @abstractmethod
    def may_change(self, key: Values) -> bool:
        """For a key that was read: whether the same commit could give another value tomorrow."""


class RuntimeWithOutputs(Runtime, ABC):
    """How the Terraform planner, which builds on the native one, lends itself to it."""

    @abstractmethod
    def output_reader(self, owner: str) -> OutputReader: ...


class RootModules(Provider):
    name = "terraform"
    settings = {"owner": Field({"type": "string"}, "PROJECT/ENVIRONMENT.", required=True)}
    types = (TerraformOutput,)

    @classmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Connection:
        if not isinstance(runtime, RuntimeWithOutputs):
            raise ProviderError("only the command line runs Terraform")
        return runtime.output_reader(settings["owner"])

    @classmethod
    def pinned_scope(cls, settings: Values, kind: type[ResourceType]) -> str:
        return str(settings["owner"])


def with_output(tree: Tree, name: str) -> Tree:
    """A root module's tree as if its config declared one more output, and an object that stands for it."""
    assert tree.terraform
    code, address = tree.terraform.code, f"output.{name}"
    if (block := code.definitions.get(address)) is None:
        known = [each.block.labels[0] for each in code.named("output").values() if not each.module.call]
        problem = unknown("unknown_output", f"{tree.owner} has no output `{name}`.", name, known)
        problem.remedy = problem.remedy or "Give its root module an `output` block."
        raise problem
    outside = code.sources(address, frozenset({"value"})).intersection(code.unset_variables()).difference(OWN_VARIABLES)
    if outside:
        message = f"The output `{name}` of {tree.owner} is made from {min(outside)}, which only its runs get."
        raise Problem("not_static", message, "Output the attribute of an object that holds the value.")
    provider = ProviderConfig(RootModules.name, RootModules, {"owner": tree.owner}, Location(block.location.file))
    key = {"name": name, "code": {"digest": code.signature(address)}}
    declaration = Declaration(address, TerraformOutput, provider, key, {}, frozenset(), frozenset(), block.location)
    is_hidden = block.block.arguments.get("sensitive", "false") != "false"
    value = Ref("resource", address, "secret" if is_hidden else "value", is_hidden, TerraformOutput, has_parts=True)
    return replace(
        tree,
        providers={**tree.providers, provider.name: provider},
        resources={**tree.resources, address: declaration},
        outputs={**tree.outputs, name: value},
        output_uses={**tree.output_uses, name: frozenset({address})},
    )


def whole_of(address: str) -> str:
    """For a part of an output, such as `output.subnets[0]`, the output's address. Any other is its own."""
    return match[1] if (match := _WHOLE.fullmatch(address)) else address


def part_of(whole: Declaration, address: str) -> Declaration:
    """A lookup of its own, so that one item of a list can be known, and stand in a key, while another is not."""
    path = [json.loads(step) for step in _PART.findall(address.removeprefix(whole.address))]
    return replace(whole, address=address, key={**whole.key, "path": path})


def root_module_of(lookup: Declaration) -> Tree:
    assert isinstance(lookup.producer, Producer)
    return lookup.producer.tree
