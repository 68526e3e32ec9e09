"""Triggers and keepers that can change with no commit. Every commit gets today's value, so none shows the change."""

from __future__ import annotations

from collections.abc import Iterator

from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic
from gitstate.sdk import is_known
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.state_only.builds import is_build
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import IMPURE, deciding, replacers
from gitstate.terraform.rebuild.state_only.pins import RERUNS, pin_lines
from gitstate.terraform.rebuild.state_only.sources import behind, changing_data

_COMMIT_IT = "Commit the value, as in a file under `var_files`, or a version number in its place."


def unseen(head: Evaluation, rules: KeyRules, instance: Instance) -> Iterator[Diagnostic]:
    code, own, block = head.code, head.state_only, instance.block
    nature = flows_in(code).nature(block)
    if not (names := _triggers(code, instance) if nature == "one_shot" else deciding(code.definitions[block].block)):
        return
    sources = behind(code, code.sources(block, names))
    causes = [f"TF_VAR_{name.removeprefix('var.')}" for name in sorted(sources & head.checkout.from_environment)]
    if nature != "name":  # where these are in a key, the guards of keys see to them
        causes += [f"`{cause}`" for name, cause in head.checkout.given.unsteady.items() if f"var.{name}" in sources]
        causes += changing_data(code, rules.tables, sources)
    if causes and nature in ("name", "derived"):
        message = f"{causes[0]} decides its value, so a run with another would lose the old one."
        yield own.diagnostic(instance, "key_from_outside", message, _COMMIT_IT)
    elif causes and own.pins.reruns(block) not in (RERUNS if nature == "one_shot" else ["on_commit"]):
        lines = pin_lines(code, head.tree.environment, block, {**own.pins.written(block), "reruns": "on_commit"})
        remedy = f"{_COMMIT_IT} Or, to act only on what a commit changes, commit {lines}"
        remedy += '\nWith "always" there, it runs in every apply.' if nature == "one_shot" else ""
        message = f"no commit shows a change in {causes[0]}, so that would not be acted on."
        yield own.diagnostic(instance, "trigger_unseen", message, remedy)


def _triggers(code: Code, instance: Instance) -> frozenset[str]:
    """The arguments of a one-shot whose change would have an effect that it doesn't have in every run."""
    block, name = code.definitions[instance.block].block, instance.block
    names = deciding(block)
    impure = IMPURE & code.functions(name, names) if names else set()
    is_new = "plantimestamp" in impure or (impure and not is_known([(instance.after or {}).get(n) for n in names]))
    if is_new or is_build(code, name):
        return frozenset()
    resources = code.named("resource").values()
    if any(each.module.prefix + other == name for each in resources for other, _ in replacers(each.block)):
        return names | (block.written & {"input"})
    return names if block.nested("provisioner") or flows_in(code).uses(name) else frozenset()
