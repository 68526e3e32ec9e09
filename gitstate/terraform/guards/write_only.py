"""Keeps a value that can't be read back from falling behind its source. Terraform sends only what differs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitstate.config import Tree, references
from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic, error
from gitstate.plan.diff.reasons.edits_upstream import EditsUpstream
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.write_only import PASSED_ON, VERSION, arguments, is_made_up, makings, origins

_KEY = re.compile(r'\["(.*?)"\]')
_WORD = re.compile(r'[^\s",=\[\]{}()]+')


def renewed_variables(applied: Tree | None, head: Tree) -> set[str]:
    """Those that take a secret from another project, which has given it a new value since, as a rotation does."""
    if not (applied and applied.terraform and head.terraform):
        return set()
    edits, before = EditsUpstream(applied, head, (), lambda same, is_head: same), applied.terraform.variables
    return {
        f"var.{name}"
        for name, value in head.terraform.variables.items()
        if any(ref.hidden for ref in references(value)) and edits.reach(before.get(name), value)
    }


def left_behind(items: Sequence[PlannedInstance], head: Evaluation, renewed: set[str]) -> Iterator[Diagnostic]:
    # Of a loop, the code doesn't say which instance has which value.
    changing = [item for item in items if item.change and item.instance.after and "[" not in item.instance.address]
    for item in items:
        instance = item.instance
        if not (item.placed and instance.before and instance.after) or "create" in instance.actions:
            continue
        for name in arguments(head.code, instance.block):
            version = name + VERSION
            if instance.after.get(version) is None or instance.before.get(version) != instance.after[version]:
                continue
            if variables := renewed & origins(head.code, instance.block, name):
                why = f"another project has changed the secret in {min(variables)}"
            elif _points_elsewhere(item.placed.match, head, instance, name):
                why = "the code now gives it another"
            elif not (why := next(_overtaken(head.code, instance.block, name, changing), "")):
                continue
            message = f"{instance.address}: `{name}` would keep its old value, though {why}."
            remedy = f"Raise `{version}`, so that Terraform sends it."
            yield error("write_only_unsent", message, remedy, head.code.location(instance.block), instance.address)


def to_resend(
    items: Sequence[PlannedInstance], head: Evaluation, was_cut_short: bool, renewed: set[str]
) -> Iterator[tuple[str, str]]:
    """Each address and attribute with no version, whose secret is new, or is sent to another object.

    A run that didn't finish may have sent it.
    """

    def sends(item: PlannedInstance, sources: set[str]) -> bool:
        block, diff = item.instance.block, item.change.diff if item.change else {}
        written = head.code.definitions[block].block.written
        sent = (name for name in written if was_cut_short or name in diff or name + VERSION in diff)
        return any(sources <= origins(head.code, block, name) for name in sent)

    declared = [item for item in items if item.instance.after]
    for item in declared:
        row = item.placed.match.search.rule.row if item.placed else None
        for name in row.write_only if row else ():
            sources = origins(head.code, item.instance.block, name)
            others = (other for other in declared if other is not item)
            if sources & renewed or (sources and any(sends(other, sources) for other in others)):
                yield item.instance.previous_address, name


def _points_elsewhere(applied: Match, head: Evaluation, instance: Instance, name: str) -> bool:
    """A value that only takes another way, through a local or a module, is the same."""
    if name not in applied.definition.block.arguments:
        return False
    both = (applied.evaluation, applied.instance), (head, instance)
    old, new = (origins(version.code, each.block, name) for version, each in both)
    if (old - new and new - old) or bool(old) != bool(new):
        return True
    old, new = (_made_of(version, each, name) for version, each in both)
    if applied.definition.block.arguments[name] != head.code.definitions[instance.block].block.arguments[name]:
        return old != new
    if "[" in instance.address:  # a loop that only gains or loses items leaves the others as they were
        old, new = ({word for text in texts for word in _WORD.findall(text)} for texts in (old, new))
        return bool(old - new and new - old)
    return old != new


def _made_of(version: Evaluation, instance: Instance, name: str) -> set[str]:
    committed = version.checkout.settings.code  # it lacks the remote modules, whose files are pinned
    files = committed.file_digests(instance.block, frozenset({name})) if instance.block in committed.definitions else ()
    return makings(version.code, instance.block, name, _KEY.findall(instance.address)).union(files)


def _overtaken(code: Code, block: str, name: str, changing: Sequence[PlannedInstance]) -> Iterator[str]:
    sources, text = origins(code, block, name), code.definitions[block].block.arguments[name]
    for item in changing if sources else ():
        other, is_made = item.instance, "create" in item.instance.actions
        if is_made and other.block in sources:
            yield f"this run makes its source, {other.address}"
        # That a new object gets a variable says nothing of whether the variable has changed.
        if item.change is None or (is_made and not is_made_up(code, sources)):
            continue
        for argument, written in code.definitions[other.block].block.arguments.items():
            is_sent = is_made or argument in item.change.diff or argument + VERSION in item.change.diff
            is_alike = written == text or bool(PASSED_ON.fullmatch(written) and PASSED_ON.fullmatch(text))
            if is_sent and is_alike and origins(code, other.block, argument) == sources:
                yield f"this run sends the same secret to {other.address}"
