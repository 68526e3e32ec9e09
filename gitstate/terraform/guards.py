"""The refusals that are particular to Terraform. Those of the core come on top."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gitstate.config import Tree
from gitstate.diagnostics import Diagnostic, did_you_mean, error, warning
from gitstate.history.files import Files
from gitstate.plan import guards
from gitstate.plan.deletion import matches
from gitstate.plan.inputs import texts
from gitstate.plan.model import Change
from gitstate.plan.ownership import key_text
from gitstate.plan.project import Project, some
from gitstate.plan.remedies import removed_lines
from gitstate.sdk import UNKNOWN, Runtime
from gitstate.terraform.changes import Item
from gitstate.terraform.earlier import Earlier, is_within
from gitstate.terraform.evaluation import Evaluation, Means
from gitstate.terraform.instances import Instance, Planned, block_of, dig
from gitstate.terraform.kinds import Refusal
from gitstate.terraform.placement import Placement

_EXACT_VERSION = re.compile(r"=? *v?\d+\.\d+\.\d+\S*")
_FIXED_SOURCE = re.compile(r"[?&]ref=|\.(?:zip|tgz|txz|tar\.\w+)\b")
_OWN = ("var.gitstate_owner", "var.gitstate_environment")


def beyond_the_commit(project: Project) -> Iterator[Diagnostic]:
    """Whatever could make the same commit mean other objects tomorrow, and so orphan today's."""
    tree = project.tree
    assert tree.terraform
    code = tree.terraform.code
    for call in (code.definitions[name] for name in code.closed):
        version, source = call.block.literal("version") or "", call.block.literal("source") or ""
        if not (_EXACT_VERSION.fullmatch(version) or _FIXED_SOURCE.search(source)):
            message = f"The module {call.block.labels[0]} is not pinned, so this commit doesn't say what it declares."
            yield error("unpinned_module", message, "Give it an exact `version`, or a `?ref=`.", call.location)
    if not tree.terraform.workspaces and tree.environment != "default":
        users = (
            each for each in code.definitions.values() if any("terraform.workspace" in t for t in each.block.texts())
        )
        if user := next(users, None):
            remedy = "Set `workspaces: true` in the `terraform` section, or use `var.gitstate_environment`."
            yield error(
                "workspace", "`terraform.workspace` would be `default` in every environment.", remedy, user.location
            )
    folder = project.repository.root / tree.folder
    found = (path for name in ("terraform.tfvars*", "*.auto.tfvars*", "*override.t*") for path in folder.glob(name))
    for path in (
        os.path.relpath(each, project.repository.root)
        for each in found
        if each.suffix in (".tfvars", ".json", ".tf", ".tofu")
    ):
        if not Files(project.store).exists(path) and project.repository.paths(
            "ls-files", "-z", "--others", "--", f":(top,literal){path}"
        ):
            message = f"Terraform would read {path} by itself, but git doesn't have it, so this run would not."
            remedy = "Commit it, or move it away. Pass secrets as TF_VAR_ variables."
            yield error("uncommitted_values", message, remedy)


def unfindable(head: Evaluation) -> Iterator[Diagnostic]:
    """The head's instances whose objects the next run could not find, or not tell from others."""
    yield from head.refusals.values()
    first: dict[str, str] = {}
    for address, ask in head.asks.items():
        if (other := first.setdefault(ask.slot, address)) != address:
            message = f"it means the same object as {other}: {key_text(ask.naming)}."
            yield _refusal(head, head.instances[address], "duplicate_key", message, "Give each a key of its own.")
    yield from _keys_from_outside(head)
    for each in head.checkout.probed:
        for name in set(each.table.overrides) - each.block.written:
            message = f"The {name} of the provider {each.name} comes from this machine, so another could build a copy."
            yield warning("provider", message, f"Write `{name}` in its block.")


def unmarked(head: Evaluation, instances: Iterable[Instance], means: Means) -> Iterator[Diagnostic]:
    lacking, owner = defaultdict(list), head.tree.owner
    for instance in instances:
        table = means.kinds.table_of(instance)
        if table and instance.after and instance.address not in head.refusals:
            mark = means.kinds.mark_of(instance, instance.after)
            mark = table.default_mark(head.blocks.get(instance.provider, {})) if mark is UNKNOWN else mark
            if mark != owner and means.kinds.has_mark(instance, head.kind_of(instance)):
                lacking[instance.provider, table.mark_block].append(instance.address)
    for (provider, block), addresses in lacking.items():
        lines = "\n".join(f"  {line}" for line in block.replace("OWNER", "var.gitstate_owner").splitlines())
        remedy = (
            f'Declare `variable "gitstate_owner" {{}}`, which gitstate sets, and add to the provider {provider}:'
            f"\n{lines}\nNo resource may set that tag itself, or ignore changes to it."
        )
        message = f"{some(addresses)} would not get the owner mark, {owner}."
        yield error("mark_missing", message, remedy, head.code.location(f"provider.{provider}"))


def surprises(
    items: Sequence[Item], planned: Planned, placement: Placement, head: Evaluation, means: Means
) -> Iterator[Diagnostic]:
    """Where Terraform's plan is not what the look-ups led us to expect."""
    seen = {item.placed for item in items if item.instance.before is not None}
    for placed in placement.placed.values():
        if (match := placed.match).marked and placed not in seen:
            message = (
                f"{match.address}: gitstate finds {match.live.id} in {match.ask.reach.scope}, and Terraform doesn't."
            )
            remedy = "Run again. If it stays so, check that both have the same credentials and endpoints."
            yield error("not_rebuilt", message, remedy, match.definition.location, match.address)
    changing = {item.instance.block for item in items if item.change}
    made = {item.instance.block for item in items if "create" in item.instance.actions}
    for item in items:
        try:
            _check_key(item, head, made)
            _check_import(item, placement, head, means)
            _check_removal(item, planned, head, changing)
        except Refusal as refusal:
            yield _refusal(head, item.instance, refusal.code, refusal.message, refusal.remedy, item.change)


def deletions(changes: Sequence[Change], runtime: Runtime) -> Iterator[Diagnostic]:
    """The core's guards, with remedies that fit Terraform's code."""
    by_address = {change.address: change for change in changes if change.destroys}
    for found in guards.deletion_policies(changes, None, runtime):
        if found.code not in ("protected", "holds_data"):
            yield found
            continue
        policy = "force" if found.code == "holds_data" or "force" in found.remedy else "if_empty"
        other = "" if by_address[found.address or ""].action == "replace" else " With `keep` instead, the object stays."
        remedy = (
            f"To allow it, add to gitstate.yaml the lines below.{other}\n{removed_lines([found.address or ''], policy)}"
        )
        message = found.message.replace("`deletion: protect`", "`prevent_destroy` or `deletion: protect`")
        yield replace(found, message=message.replace("`deletion: keep`", "`adopt` or `deletion: keep`"), remedy=remedy)


def unmatched_removals(tree: Tree, earlier: Earlier, changes: Sequence[Change]) -> Iterator[Diagnostic]:
    """A misspelled `keep` would let through the delete that it was meant to stop."""
    unnamed = [c.address for c in changes if c.action == "delete" and c.fate and not c.fate.named]
    known = earlier.addresses | set(map(block_of, earlier.addresses))
    inherited = earlier.applied.removed if earlier.applied else {}
    for pattern, policy in tree.removed.items() if unnamed else ():
        if (
            policy in ("keep", "forget")
            and pattern not in inherited
            and not any(matches(pattern, a) or is_within(a, pattern) for a in known)
        ):
            message = f"`removed` names {pattern}, which no earlier commit in reach declared."
            yield error(
                "removed_matches_nothing", message, did_you_mean(pattern, unnamed) or "Correct it, or take it out."
            )


def _keys_from_outside(head: Evaluation) -> Iterator[Diagnostic]:
    code, found = head.code, dict[str, Instance]()
    given = {
        f"var.{name.removeprefix('TF_VAR_')}": text for name, text in os.environ.items() if name.startswith("TF_VAR_")
    }
    given = {name: text for name, text in given.items() if name not in _OWN and name[4:] not in code.values}
    for address, instance in head.instances.items() if given.keys() & code.definitions.keys() else ():
        reached = code.sources(instance.block, frozenset({"count", "for_each"}))
        if ask := head.asks.get(address):
            naming = code.sources(instance.block, frozenset(ask.naming))
            naming |= (
                code.sources(f"provider.{instance.provider}", None)
                if f"provider.{instance.provider}" in code.definitions
                else set()
            )
            shown = [ask.reach.scope, *texts(ask.naming)]
            # A mapping such as `tags` may hold the variable in an entry that is no part of the key.
            reached |= {
                name for name in naming & given.keys() if any(given[name].lower() in text.lower() for text in shown)
            }
        found |= dict.fromkeys(reached & given.keys(), instance)
    for name, instance in found.items():
        message = f"TF_VAR_{name[4:]} says which objects it means, so a run with another value would orphan them."
        yield _refusal(head, instance, "key_from_outside", message, "Put the value in a file under `var_files`.")


def _check_key(item: Item, head: Evaluation, made: set[str]) -> None:
    instance = item.instance
    if instance.after is None:
        return
    ask, declared, kind = head.ask_for(instance), head.asks.get(instance.address), head.kind_of(instance)
    if ask is None:
        names = [name for name in kind.names if dig(instance.after, name) is UNKNOWN]
        sources = head.code.sources(instance.block, frozenset(name.partition(".")[0] for name in names))
        overwrites = kind.entry and kind.entry.native.create_overwrites and kind.entry.marked and not kind.entry.part
        # A child of what is yet to be made can't exist, but a name or a tag that is made from it may be taken.
        if not sources & made or overwrites or any("." in name for name in names):
            remedy = "Make it of values that are known in a plan. One unknown entry makes a whole mapping unknown."
            raise Refusal("no_key", f"`{'`, `'.join(names)}` says which object is meant, and is not known yet.", remedy)
    elif declared and kind.is_tag_keyed and ask.slot != declared.slot:
        message = f"it would keep {key_text(ask.naming)}, and the next run would look for {key_text(declared.naming)}."
        raise Refusal("key_ignored", message, "Take the key out of `ignore_changes`.")


def _check_import(item: Item, placement: Placement, head: Evaluation, means: Means) -> None:
    instance, match = item.instance, head.matches.get(item.instance.address)
    if item.placed or instance.before is None:
        if match and match.marked and not item.placed:
            raise Refusal("conflict", f"{match.live.id} has its key, and no `import` block takes it.", "Import it.")
        return
    id, owner = instance.before.get("id"), means.kinds.mark_of(instance, instance.before)
    if owner and owner not in means.owners and owner != head.checkout.settings.adopt:
        raise Refusal(
            "conflict", f"it would import {id}, which belongs to {owner}.", f"If that is meant, set `adopt: {owner}`."
        )
    others = [placed.match for placed in placement.placed.values() if placed.match.marked]
    if any(other.instance.type == instance.type and other.attributes.get("id") == id for other in others):
        raise Refusal("conflict", f"it would import {id}, which another address has or had.", "Use a `moved` block.")
    if match and match.marked and match.attributes.get("id") != id:
        raise Refusal("ambiguous_key", f"it would import {id}, but {match.live.id} has its key.", "Change the key.")


def _check_removal(item: Item, planned: Planned, head: Evaluation, changing: set[str]) -> None:
    instance, placed = item.instance, item.placed
    if "delete" not in instance.actions:
        return
    if placed is None or (placed.adoption and placed.match.live.owner is None):
        raise Refusal("conflict", "it would be replaced before it is ours.", "Adopt it as it is, and then change it.")
    if instance.after is None:
        id = (instance.before or {}).get("id")
        if reader := next(
            (d for d in planned.data if d["type"] == instance.type and d["values"].get("id") == id), None
        ):
            remedy = f"To go on using it, add to gitstate.yaml:\n{removed_lines([placed.match.address], 'keep')}"
            raise Refusal("still_read", f"it would be deleted, and {reader['address']} reads it.", remedy)
    elif (instance.record or {}).get("action_reason") == "replace_by_triggers" and not head.code.dependencies(
        instance.block
    ) & changing:
        message = "`replace_triggered_by` would replace it, though nothing that it names changes."
        raise Refusal("not_rebuilt", message, "Name single attributes there, and not whole resources.")


def _refusal(
    head: Evaluation, instance: Instance, code: str, message: str, remedy: str, change: Change | None = None
) -> Diagnostic:
    address = change.address if change else instance.address
    location = change.entry.declaration.location if change else head.code.location(instance.block)
    return error(code, f"{address}: {message}", remedy, location, address)
