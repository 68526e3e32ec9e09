"""Ties each `terraform_remote_state` block that reads a project's state to that project's outputs."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gitstate.config.expand.backends import keepers
from gitstate.config.expand.header import declares
from gitstate.config.expand.projects import OtherProjects, matching_environment
from gitstate.config.expressions.deferred import references
from gitstate.config.problems import Problem, Problems, unknown
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.state_blocks import StatesRead, remote_states
from gitstate.config.terraform.states import State, StateSettings
from gitstate.config.terraform_outputs import with_output
from gitstate.config.tree import Tree
from gitstate.config.yaml.document import LinedDict, Node
from gitstate.diagnostics import Location
from gitstate.history.files import Files

if TYPE_CHECKING:
    from gitstate.config.terraform.state_edits import Source, StateEdits, Wanted

_INSTANCE = re.compile(r'(.*)\["([^"]*)"\]')
_SET = re.compile(r"(?:toset|setunion|setintersection|setsubtract)\([^()]*(?:\([^()]*\)[^()]*)*\)")


class Links:
    """A block that isn't surely a project's is left to Terraform, and the run checks what it then reads.

    So is one that can't be tied in an old commit, whose runs can only have read the state.
    """

    def __init__(self, files: Files, tree: Tree, code: Code, others: OtherProjects, problems: Problems, past: bool):
        self._files, self._tree, self._code, self._others = files, tree, code, others
        self._problems, self._past = problems, past
        self._trees: dict[str, Tree] = {}  # by project
        self.sources: dict[str, dict[str | None, Source]] = {}  # by block
        self._assumed: set[str] = set()  # the variables whose defaults say which project is read

    def find(self, stated: Mapping[str, Any], node: Node, fixed: Mapping[str, Any], read: Collection[str]) -> None:
        """`stated` is the setting `remote_state`. `read` are the owners that `variables` reads."""
        code, blocks = self._code, remote_states(self._code)
        by_block: dict[str, dict[str | None, Any]] = {name: {} for name in blocks}
        for address, owner in stated.items():
            name, key = found.groups() if (found := _INSTANCE.fullmatch(address)) else (address, None)
            if name in blocks and (key is None or "for_each" in blocks[name].block.arguments):
                by_block[name][key] = owner
            elif owner or not any(name.startswith(f"{call}.") for call in code.closed):
                with self._leaving(node[address].location):
                    message = f"The code of this repository has no block `{address}`."
                    raise unknown("unknown_address", message, address, blocks)
        reading = StatesRead(code, fixed)
        for name, definition in blocks.items():
            with self._leaving(definition.location):
                if reading.exists(definition):
                    self._link(name, reading.by_instance(definition), by_block[name], read)

    def edits(self) -> StateEdits | None:
        """None if no block is tied."""
        while self.sources:
            from gitstate.config.terraform.state_edits import StateEdits  # which needs the parser

            tied, self.sources = self.sources, {}
            with self._leaving(self._code.definitions[min(tied)].location):
                edits = StateEdits(self._code, self._files, tied)
                edits.files(())
                asked = (*edits.missing, *((each, None) for each in edits.wanted.values()))
                failed = {wanted.block for wanted, where in asked if not self._has(wanted, where)}
                self.sources = {name: sources for name, sources in tied.items() if name not in failed}
                if not failed:
                    return edits
        return None

    def outputs(self, edits: StateEdits) -> dict[str, Node]:
        """As `terraform.variables` would have them."""
        found = {}
        for variable, wanted in edits.wanted.items():
            text = f"${{{{ projects[{json.dumps(wanted.project)}][{json.dumps(wanted.output, ensure_ascii=False)}] }}}}"
            file, line, commit = self._code.definitions[wanted.block].location
            found[variable] = Node(text, file, line or 1, commit)
        return found

    def environments(self, root: Node) -> dict[str, Node]:
        """As `projects` would have them."""
        found = {}
        for name in sorted({source.project for sources in self.sources.values() for source in sources.values()}):
            entry = LinedDict(environment=self._trees[name].environment)
            entry.lines = {"environment": root.line}
            found[name] = replace(root, value=entry, offset=0)
        return found

    def settled(self, states: StateSettings, edits: StateEdits, tree: Tree) -> StateSettings:
        """`tree` was loaded with `outputs` and `environments`."""
        variables: dict[str, dict[str, str]] = {name: {} for name in self.sources}
        for variable, wanted in edits.wanted.items():
            variables[wanted.block][wanted.output] = variable
            chosen = next((owner for owner in tree.reads if owner.startswith(f"{wanted.project}/")), None)
            if chosen not in (None, owner := self._trees[wanted.project].owner):
                where = self._code.location(wanted.block)
                self._problems.add(_two_environments(wanted.block, owner, str(chosen)), where)
        hidden = [name for name, value in tree.outputs.items() if any(ref.hidden for ref in references(value))]
        return replace(states, edits=edits.files(hidden), variables=variables, assumed=frozenset(self._assumed))

    def _has(self, wanted: Wanted, where: Location | None) -> bool:
        tree, name = self._trees[wanted.project], wanted.output
        with self._leaving(where or self._code.definitions[wanted.block].location):
            if tree.terraform:
                with_output(tree, name)
            elif name not in tree.output_uses:
                raise unknown("unknown_output", f"{tree.owner} has no output `{name}`.", name, tree.output_uses)
            return True
        return False

    def _link(
        self, name: str, states: Mapping[str | None, State], stated: Mapping[str | None, Any], read: Collection[str]
    ) -> None:
        if None in stated:
            owners: dict[str | None, Any] = {None: stated[None]}
        else:
            found = {key: self._keeper_of(state) for key, state in states.items() if key is not None or not stated}
            owners = {**found, **stated}
        if not any(owners.values()):
            return
        if not all(owners.values()):
            message = f"Only some instances of {name} read a project's state."
            raise Problem("remote_state", message, "Give the others a block of their own.")
        self.sources[name] = {key: self._source(name, owner, read) for key, owner in owners.items()}
        if not owners.keys() <= stated.keys():
            reached = self._code.sources(name, frozenset({"backend", "config", "workspace", "for_each"}))
            self._assumed |= {each for each in reached if each.startswith("var.")}

    def _keeper_of(self, state: State) -> str | None:
        known = keepers(self._files.store, self._others.headers(), self._tree.environment)
        sure = [each.owner for each in known if each.surely_keeps(state)]
        return sure[0] if len(sure) == 1 else None

    def _source(self, name: str, owner: str, read: Collection[str]) -> Source:
        from gitstate.config.terraform.state_edits import Source

        project, _, named = owner.partition("/")
        header = self._others.header(project)
        environment = named or matching_environment(header, self._tree.environment)
        if not (environment and declares(header, environment)):
            message = f"The project {project} has no environment `{named or self._tree.environment}`."
            raise Problem("unknown_environment", message, f"Name one under `remote_state`, as {project}/ENVIRONMENT.")
        owner = f"{project}/{environment}"
        taken = (*read, *(each.owner for each in self._trees.values()))
        if other := next((each for each in taken if each != owner and each.startswith(f"{project}/")), None):
            raise _two_environments(name, owner, other)
        try:
            tree = self._trees[project] = self._others.tree(project, environment)
        except Problem as problem:
            if problem.code == "project_cycle":
                problem.remedy += f" Or set `publish_outputs` in {project}, and read those:\n{setting(name, 'false')}"
            raise
        blocks = tree.terraform.code.named("output").values() if tree.terraform else ()
        texts = {each.block.labels[0]: each.block.arguments.get("value", "") for each in blocks if not each.module.call}
        return Source(project, {*texts, *tree.output_uses}, {each for each in texts if _SET.fullmatch(texts[each])})

    @contextmanager
    def _leaving(self, where: Location) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            if not self._past:
                self._problems.add(problem, where)


def setting(address: str, value: str) -> str:
    """The lines of gitstate.yaml that say what a block reads."""
    name = f"'{address}'" if "[" in address else address
    return f"terraform:\n  remote_state:\n    {name}: {value}"


def _two_environments(block: str, owner: str, other: str) -> Problem:
    message = f"{block} reads {owner}, but a project reads only one environment of another, and that is {other}."
    remedy = f"Set `publish_outputs` in {owner.partition('/')[0]}, and read those:\n{setting(block, 'false')}"
    return Problem("remote_state", message, remedy)
