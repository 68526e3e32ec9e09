"""What `terraform.variables` comes to. The native planner's lookups answer what it reads of other projects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from gitstate.config import Ref, Tree, masked, references
from gitstate.config.expressions.attributes import may_be_in_key
from gitstate.config.terraform_outputs import NeverRead, OutputReader, TerraformOutput
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, errors_in, warning
from gitstate.live.connections import Connections
from gitstate.live.resolver import Referent
from gitstate.plan.bind_providers import bind, bind_other
from gitstate.plan.diff.head import diff_head
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.find import FoundObjects
from gitstate.plan.other_projects import with_later_keys
from gitstate.plan.remove.postponed import Postponed
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot, read_past
from gitstate.sdk import ProviderError
from gitstate.terraform.process.variables import Given
from gitstate.values.inputs import SECRET_PREFIX, Inputs


class Variables:
    def __init__(self, connections: Connections, inputs: Inputs, project: Project | None = None) -> None:
        self._connections, self._inputs, self._project = connections, inputs, project

    def for_head(self, project: Project, request: Request) -> tuple[Given, list[Diagnostic | Finding]]:
        """As the other projects' runs of this commit would leave them. What isn't there yet is unknown in a dry run."""
        tree, past = project.tree, Past()
        if tree.resources:
            self._connections.open(each.provider for each in tree.resources.values() if not each.provider.deferred)
            past = read_past(project, request.span, project.record.applied, 0)
            past = with_later_keys(project, tree, past) if request.purpose == "drift" else past
        lately = [each for each in past.snapshots if each.only is None]
        missing = MissingInputs(self._inputs, request.dry_run, request.purpose == "drift")
        if request.destroy or not tree.resources:
            given, found = self.as_meant(tree, [each.tree for each in lately]), list[Diagnostic | Finding]()
        else:
            given, found = self._as_produced(tree, lately, missing)
        found += () if request.destroy else _unset_secrets(tree, missing, request.dry_run)
        return given, [*found, *_exposed(tree, given)]

    def _as_produced(
        self, tree: Tree, past: Sequence[Snapshot], missing: MissingInputs
    ) -> tuple[Given, list[Diagnostic | Finding]]:
        past = [replace(each, tree=_lookups(each.tree)) for each in past]
        head, past, _ = bind(_reading(tree), past, self._connections, self._inputs)
        objects = FoundObjects(head, self._connections, past)
        decisions = diff_head(objects.old, missing, lambda version, found: False)
        found = [problem for each in decisions.values() for problem in each.problems]
        found += errors_in(Postponed(objects.old, decisions, ()).diagnostics())
        return self._given(head, lambda address: decisions[address].referent, after_run=True), found

    def as_meant(self, tree: Tree, others: Sequence[Tree] = ()) -> Given:
        """From the objects that a commit meant, even where `others`, of the same project, have retagged them."""
        try:
            return self._as_found(tree, others) if tree.resources else self._given(tree, lambda _: Referent())
        except ProviderError as problem:
            message = f"The `variables` of {tree.owner} can't be worked out: {problem}"
            raise Failure(error("unreadable", message, problem.remedy)) from None

    def _as_found(self, tree: Tree, others: Sequence[Tree]) -> Given:
        if self._project:  # which may no longer read the object itself
            others = [*others, *(each.tree for each in with_later_keys(self._project, tree, Past()).snapshots)]
        tree = bind_other(_reading(tree), self._connections, self._inputs)
        rest = [Snapshot(bind_other(_lookups(each), self._connections, self._inputs)) for each in others]
        objects = FoundObjects(tree, self._connections, rest)
        if tree.terraform and any(ref.attribute != "id" for ref in references(tree.terraform.variables)):
            objects.decisions(self._inputs, moved_here=lambda version, found: False)  # tells `inputs` what is secret
        return self._given(tree, partial(_meant, objects))

    def _given(self, tree: Tree, referent: Callable[[str], Referent], *, after_run: bool = False) -> Given:
        def with_parts(address: str) -> Referent:
            """A `count` needs only the length of a list of ids."""
            reader = self._reader(tree, address)
            partly = reader.in_part(tree[address].key, after_run=after_run) if reader else {}
            return Referent(after=partly) if partly else referent(address)

        assert tree.terraform
        written, resolver = tree.terraform.variables, self._connections.resolver(tree, with_parts, self._inputs)
        values = {name: masked(resolver.value(value)) for name, value in written.items()}
        values = {name: value for name, value in values.items() if value is not None}
        hidden = frozenset(name for name in values if any(map(self._inputs.is_hidden, references(written[name]))))
        self._inputs.hide([values[name] for name in hidden])
        unsteady = {
            name: str(ref).removeprefix("resources.")
            for name, value in written.items()
            for ref in sorted(references(value), key=str)
            if self._may_change(tree, ref)
        }
        return Given(values, hidden, unsteady)

    def _may_change(self, tree: Tree, ref: Ref) -> bool:
        if ref.kind != "resource":
            return ref.kind == "secret"
        if not may_be_in_key(ref.resource_type, ref.attribute, ref.hidden):
            return True
        return bool((reader := self._reader(tree, ref.name)) and reader.may_change(tree[ref.name].key))

    def _reader(self, tree: Tree, address: str) -> OutputReader | None:
        lookup = tree.resources.get(address)
        reader = self._connections.connection(lookup.provider) if lookup and lookup.type is TerraformOutput else None
        return reader if isinstance(reader, OutputReader) else None


def _meant(objects: FoundObjects, address: str) -> Referent:
    try:
        return Referent(objects.meant(address))
    except NeverRead:  # so that commit made nothing from it
        return Referent()


def _unset_secrets(tree: Tree, missing: MissingInputs, dry_run: bool) -> Iterator[Diagnostic]:
    assert tree.terraform
    for name, value in tree.terraform.variables.items():
        for secret in missing.secrets_of(value):
            message, remedy = (
                f"var.{name} needs the secret {secret}, which is not set.",
                f"Set the variable {SECRET_PREFIX}{secret}.",
            )
            yield (warning if dry_run else error)(
                "secret_missing", message, remedy, tree.terraform.code.location(f"var.{name}")
            )


def _exposed(tree: Tree, given: Given) -> Iterator[Diagnostic]:
    assert tree.terraform
    for name in sorted(given.hidden):
        if not (variable := tree.terraform.code.definitions[f"var.{name}"]).block.is_secret:
            message = f"var.{name} gets a secret, and Terraform would show it."
            yield error("not_sensitive", message, "Add `sensitive = true` to its block.", variable.location)


def _lookups(tree: Tree) -> Tree:
    return replace(tree, resources={a: each for a, each in tree.resources.items() if each.lookup}, outputs={})


def _reading(tree: Tree) -> Tree:
    """The properties that are read of a lookup are those that outputs refer to."""
    assert tree.terraform
    return replace(_lookups(tree), outputs=tree.terraform.variables)
