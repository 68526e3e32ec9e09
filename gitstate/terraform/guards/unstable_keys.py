"""Keys and loops that depend on more than the commit, and so could mean other objects at the next run."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitstate.config.terraform.code import LOOPS, Code
from gitstate.config.terraform.folders import CLONE_NAME, machine_paths
from gitstate.config.terraform.syntax import Reference
from gitstate.diagnostics import Diagnostic
from gitstate.graphs import reachable
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.keys import InstanceError, KeyRules, deciding_sources
from gitstate.terraform.rebuild.outside_ids import ids_from_outside
from gitstate.terraform.rebuild.search import Search
from gitstate.values.inputs import texts


def keys_from_outside(head: Evaluation, rules: KeyRules) -> Iterator[Diagnostic]:
    """Each cause once, with an instance that it affects."""
    code, refused = head.code, dict[str, tuple[Instance, str]]()
    names = {name: name.removeprefix("var.") for name in head.checkout.from_environment}
    values = {name: os.environ.get(f"TF_VAR_{bare}", "").lower() for name, bare in names.items()}
    unsteady = {f"var.{name}": cause for name, cause in head.checkout.given.unsteady.items()}
    for address, instance in head.instances.items():
        if address in head.refusals:
            continue
        provider = f"provider.{instance.provider}"
        reached = deciding_sources(code, rules, instance.block, provider)
        own = instance.block, LOOPS | rules.deciding(instance.type)
        borrowed = with_borrowed(code, *own) - {own}
        reached = reached.union(*(code.sources(*each) for each in borrowed))
        if values and (search := head.searches.get(address)):
            near = code.sources(instance.block, frozenset(search.naming))
            near |= code.sources(provider, None) if provider in code.definitions else set()
            reached |= {name for name in near & values.keys() if _shows(search, values[name])}
        search = head.searches.get(address)
        if search and search.by == "address" and (ids := ids_from_outside(instance.block, search.rule, head.checkout)):
            others = code.sources(instance.block, own[1] - ids).union(*(code.sources(*each) for each in borrowed))
            others |= code.sources(provider, None) if provider in code.definitions else set()
            reached -= values.keys() & code.sources(instance.block, ids) - others
        for name in sorted(reached & values.keys()):
            remedy = "Put it in a file under `var_files`, or keep it out of the value that the key or loop is from."
            refused[f"TF_VAR_{names[name]}"] = instance, remedy
        for name in sorted(reached & unsteady.keys()):
            refused[f"`{unsteady[name]}`"] = (
                instance,
                "Give a key or a loop only ids, and values that config writes out.",
            )
        for cause in sorted(outside_values(code, *own) - {CLONE_NAME}):
            refused[cause] = instance, "Write a fixed value."
    for cause, (instance, remedy) in refused.items():
        message = f"{cause} says which objects it means, so a run with another value would orphan them."
        yield head.diagnostic(instance, InstanceError("key_from_outside", message, remedy))


def with_borrowed(code: Code, block: str, attributes: frozenset[str]) -> set[tuple[str, frozenset[str]]]:
    """Some attributes, and those of other resources that they repeat."""
    return reachable([(block, attributes)], lambda each: _borrowed(code, *each))


def _borrowed(code: Code, block: str, attributes: frozenset[str]) -> Iterator[tuple[str, frozenset[str]]]:
    """What some attributes read of other resources, where those set it themselves. An entry has a dotted name."""
    references = [each.steps for value in code.expressions(block, attributes) for each in value.all(Reference)]
    for other in filter(code.is_resource, code.sources(block, attributes)):
        written = code.definitions[other].block.expressions
        for steps in references:
            for position in (n for n in range(2, len(steps)) if steps[n] in written):
                yield other, frozenset({".".join(filter(None, steps[position : position + 2]))})


def outside_values(code: Code, block: str, attributes: frozenset[str]) -> set[str]:
    """What in some attributes may differ between runs, although a plan knows it, unlike `timestamp()`."""
    parts = with_borrowed(code, block, attributes)
    clock = {"`plantimestamp()`" for each in parts if "plantimestamp" in code.functions(*each)}
    return clock.union(*(machine_paths(code, *each) for each in parts))


def uses_clone_name(code: Code, rules: KeyRules, member: str) -> bool:
    """In a resource's key or loops, or in any argument of a module that can't be looked into."""
    if not code.is_resource(member):
        return CLONE_NAME in machine_paths(code, member, None)
    return CLONE_NAME in outside_values(code, member, LOOPS | rules.deciding(code.definitions[member].type))


def _shows(search: Search, value: str) -> bool:
    """Whether a variable's value is in the account or the key, or is the mapping that has the key's entry."""
    parts = [text.lower() for text in texts(search.naming)]
    entries = [name.rpartition(".")[2].lower() for name in search.rule.names if "." in name]
    is_mapping = any(row in value and f'"{part}"' in value for row in entries for part in parts)
    return is_mapping or bool(value and value in "\n".join([search.scope.lower(), *parts]))
