"""A `data` block that finds nothing, because the project with its object has yet to run, or has retagged it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from gitstate.changes.removed_lines import removed_lines
from gitstate.config import Declaration, Tree, references
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.root_module import RootModule
from gitstate.config.terraform_outputs import TerraformOutput, root_module_of
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, some
from gitstate.history.files import Files
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.plan.diff.head import diff_head
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.find import FoundObjects, only
from gitstate.plan.other_projects import with_later_keys
from gitstate.plan.request import Request
from gitstate.project.producers import with_producers
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot, read_past
from gitstate.project.terraform_objects import with_data_blocks
from gitstate.sdk import UNKNOWN, ProviderError, is_known
from gitstate.terraform.rebuild.given import Variables
from gitstate.terraform.rebuild.keys import KeyRules, deciding_sources


class DataBlocks:
    """Asked only once Terraform's own read has failed, since the written key may not say all that the block means."""

    def __init__(self, project: Project, request: Request, connections: Connections) -> None:
        self._project, self._request, self._connections = project, request, connections
        self.problems: list[Diagnostic | Finding] = []  # with the head's blocks
        self.problems += self._overwritten()

    def arguments(self, tree: Tree, name: str) -> dict[str, Any]:
        """What to read with instead: the tags that the object has now, or `UNKNOWN`. Empty if neither would help."""
        if tree is not self._project.tree and (instead := self._todays_outputs(tree, name)):
            return instead
        lookup = (version := _with_producers(tree)).resources.get(name)
        if not (lookup and lookup.producer):
            return {}
        later = with_later_keys(self._project, version, Past()).snapshots
        with suppress(Failure, ProviderError):
            objects = _objects(version, name, [*self._others, *(s.tree for s in later)], self._connections)
            if tree is not self._project.tree or self._request.destroy or self._request.purpose == "drift":
                return _present_tags(lookup, objects.meant(name))
            missing = MissingInputs(self._request.inputs, self._request.dry_run)
            decisions = diff_head(objects.old, missing, lambda version, found: False)
            if problems := [p for each in decisions.values() for p in each.problems if p.code == "not_produced"]:
                self.problems += problems
                return dict.fromkeys(lookup.key, UNKNOWN)
            return _present_tags(lookup, decisions[name].found)
        return {}

    def _overwritten(self) -> Iterator[Diagnostic]:
        """The applied commit may have read a state to which that project has since published other values."""
        head, applied = self._project.tree, self._project.record.applied
        assert head.terraform
        producers = (each.producer.tree.terraform for each in head.resources.values() if each.producer)
        if not (head.terraform.states.variables and any(each and each.states.publishes for each in producers)):
            return
        for old in (tree for tree in self._others if tree.commit == applied and tree.terraform):
            assert old.terraform
            for name, variables in head.terraform.states.variables.items():
                keyed = _keyed_by(old.terraform, name) if name in old.terraform.code.definitions else []
                keyed = [each for each in keyed if head.removed.get(each) != "forget"]
                if keyed and not all(_is_unchanged(head, each, old) for each in variables.values()):
                    message = (
                        f"The last run took the key of {some(keyed)} from {name}. The code behind those outputs has "
                        "changed, and `publish_outputs` overwrites the old values, so the old objects may not be found."
                    )
                    remedy = f"Check that the plan creates nothing twice, with:\n{removed_lines(keyed, 'forget')}"
                    yield error("remote_state", message, remedy, old.terraform.code.location(name))

    def _todays_outputs(self, old: Tree, name: str) -> dict[str, Any]:
        """For a commit from before the block's project moved to gitstate, once the state that it read is gone."""
        head = self._project.tree
        assert head.terraform and old.terraform
        if not (variables := head.terraform.states.variables.get(name)):
            return {}
        given = Variables(self._connections, self._request.inputs, self._project).as_meant(head).values
        values = {output: given[variable] for output, variable in variables.items() if variable in given}
        if not is_known(values):
            return {}
        if _keyed_by(old.terraform, name) and not all(_is_unchanged(head, v, old) for v in variables.values()):
            return {}  # an object may have been named after a value that only the lost state had
        is_named = old.terraform.workspaces and old.environment != "default"
        own = f"terraform.tfstate.d/{old.environment}/terraform.tfstate" if is_named else "terraform.tfstate"
        # The copy's own state has no outputs, so the defaults are all that is read.
        return {"backend": "local", "config": {"path": own}, "workspace": "default", "defaults": values}

    @cached_property
    def _others(self) -> list[Tree]:
        project = self._project
        past = read_past(project, self._request.span, project.record.applied, 0).snapshots
        trees = (project.tree, *(each.tree for each in past if each.is_base or each.on_record))
        return [_with_producers(tree) for tree in trees if tree.terraform]


class DataOfOutputs:
    """The same while a root module is evaluated for another project. `versions` are those that it may have run."""

    problems = ()  # the reader reports the outputs that are not known

    def __init__(self, connections: Connections, versions: Callable[[], Iterable[Tree]]) -> None:
        self._connections, self._versions = connections, versions

    def arguments(self, tree: Tree, name: str) -> dict[str, Any]:
        lookup = (version := _with_producers(tree)).resources.get(name)
        if lookup and lookup.producer:
            with suppress(Failure, ProviderError):
                found = _objects(version, name, map(_with_producers, self._versions()), self._connections).meant(name)
                return _present_tags(lookup, found) if found else dict.fromkeys(lookup.key, UNKNOWN)
        return {}


def _keyed_by(module: RootModule, name: str) -> list[str]:
    """The resources whose keys a `data` block decides, and the remote modules that get anything from it."""
    code, rules = module.code, KeyRules(module.keys)
    users = [block for block in (*code.named("resource"), *code.closed) if name in code.reached(block)]
    return [block for block in users if block in code.closed or name in deciding_sources(code, rules, block, "")]


def _is_unchanged(head: Tree, variable: str, old: Tree) -> bool:
    """Whether the code behind the output in one of the head's variables was the same at an old commit."""
    assert head.terraform and old.terraform
    for lookup in (head[ref.name] for ref in references(head.terraform.variables.get(variable))):
        if lookup.type is not TerraformOutput or not (theirs := root_module_of(lookup).terraform):
            return False
        now, output = theirs.code, f"output.{lookup.key['name']}"
        then = Code(Files(old.terraform.store), now.folder, theirs.var_files, now.is_tofu)
        if output not in then.definitions or then.signature(output) != now.signature(output):
            return False
    return True


def _objects(version: Tree, name: str, others: Iterable[Tree], connections: Connections) -> FoundObjects:
    alike = (each for each in others if _is_alike(each.resources.get(name), version[name]))
    past = [Snapshot(only(each, [name], keys_only=True)) for each in alike]
    return FoundObjects(only(version, [name], keys_only=True), connections, past)


def _with_producers(tree: Tree) -> Tree:
    assert tree.terraform
    return replace(with_producers(with_data_blocks(tree), tree.terraform.store), outputs={})


def _is_alike(other: Declaration | None, lookup: Declaration) -> bool:
    """Not if the block has been turned to another of that project's resources."""
    return bool(other and other.producer and lookup.producer and other.producer.is_like(lookup.producer))


def _present_tags(lookup: Declaration, found: Found | None) -> dict[str, Any]:
    names = [name for name in lookup.key if lookup.type.key[name].entries]
    now = {name: {tag: (found.attribute(name) or {}).get(tag) for tag in lookup.key[name]} for name in names if found}
    return {name: tags for name, tags in now.items() if tags != lookup.key[name] and None not in tags.values()}
