"""After an apply: the next run must find each object that this one created. One that it wouldn't is deleted again."""

from __future__ import annotations

import re
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import replace

from gitstate.apply.executor import Status
from gitstate.changes.model import Change
from gitstate.config import leaves
from gitstate.diagnostics import Diagnostic, Failure, error, some
from gitstate.project.record import Record
from gitstate.sdk import ProviderError, Runtime, Stopped, Values, is_known
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.planner import Planner
from gitstate.terraform.process import program
from gitstate.terraform.process.plan_json import Instance, known
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild import templates
from gitstate.terraform.rebuild.keys import InstanceError
from gitstate.terraform.rebuild.search import Search

_PAUSES = (0, 1, 2, 4, 8, 15, 30)  # a listing may lag behind a create
_SHORTEST_PART = 4  # of a value that is shown as its attribute's name inside an id


class Created:
    def __init__(self, planner: Planner, runtime: Runtime, record: Record) -> None:
        self._head, self._context, self._runtime = planner.head, planner.context, runtime
        self._items, self._was_applied = planner.items, planner.was_applied
        self._after_a_crash = bool(record.attempted)  # that run may have made the same, and never got to this check

    def check(self, statuses: MutableMapping[Change, Status]) -> list[Diagnostic]:
        """Also after a failure or an interrupt. It may leave the checkout with another plan."""
        state = self._head.checkout.applied_values()
        self._values = {item: state[item.instance.place] for item in self._items if item.instance.place in state}
        self._made = [
            item
            for item, values in self._values.items()
            if item.change and "create" in item.instance.actions and _is_new(item, values, statuses[item.change])
        ]
        searches = {item: search for item in self._made if (search := self._search(item))}
        lost = {item: why for item, search in searches.items() if (why := self._wrong_id(item, search))}
        unproven = {item: each for item, each in searches.items() if each.rule.row and not each.rule.row.proven}
        unread = {item: each for item, each in searches.items() if self._needs_a_read(item, each)}
        problems = []
        try:
            for item in self._not_read(unread):
                lost[item] = f"the next run would look for {unread[item].query.id}, and Terraform finds nothing by that"
            for item in self._not_listed(unproven):
                lost[item] = f"gitstate's look-up doesn't find the new object, {self._values[item].get('id')}"
        except (Failure, ProviderError, Stopped) as problem:
            message = (
                f"{some([item.instance.address for item in (*unread, *unproven)])} could not be looked up: {problem}"
            )
            problems.append(error("not_checked", message, "Before you apply again, see that a plan finds it."))
        for item in [item for item in lost if self._may_be_older(item)]:
            why = f"{lost.pop(item)}. It stays, since it may be the object that an earlier run made for this block."
            remedies = [self._remedy(item.instance), "If there are two objects now, delete the new one by hand."]
            problems.append(self._head.diagnostic(item.instance, InstanceError("wrong_id", why, "\n".join(remedies))))
        if not lost:
            return problems
        undone = self._with_dependents(list(lost))
        failures = self._undo(undone)
        statuses.update({item.change: "failed" for item in undone if item.change})
        also = [item.instance.address for item in undone if item not in lost]
        return [*problems, *failures, *(self._report(item, why, also, not failures) for item, why in lost.items())]

    def _may_be_older(self, item: PlannedInstance) -> bool:
        """Many a create takes over what has its name. The key of an applied block should have found something."""
        block = item.instance.block
        finds_any = any(match.instance.block == block for match in self._head.matches.values())
        return item.instance.before is None and self._was_applied(block) and not finds_any

    def _search(self, item: PlannedInstance) -> Search | None:
        """As the next run will make it. What only the create made known, it can't know."""
        instance, values = item.instance, self._values[item]
        rule = self._head.keys.rule_of(instance)
        if not rule.template and not (rule.row and not rule.row.proven):
            return None
        written = self._head.code.definitions[instance.block].block.written
        after = instance.after or {}
        filled = {name: values.get(name) if name in written and not is_known(v) else v for name, v in after.items()}
        try:
            return self._head.keys.search_for(replace(instance, after=filled))
        except InstanceError:
            return None  # the next run is refused

    def _wrong_id(self, item: PlannedInstance, search: Search) -> str | None:
        template, values = search.rule.template, self._values[item]
        if not template or template.made_up_id or not (real := values.get("id")):
            return None
        expected = search.seed({**item.instance.attributes, **known(self._written(item))})["id"]
        if real == expected:
            return None
        form = form_of(real, {**self._written(item), **{f"provider.{n}": v for n, v in search.provider.items()}})
        made_of = "which is made of none of its attributes" if form == real else f'which has the form "{form}"'
        return f"the next run would look for the id {expected}, but the new object got {real}, {made_of}"

    def _written(self, item: PlannedInstance) -> Values:
        written = self._head.code.definitions[item.instance.block].block.written
        return {name: value for name, value in self._values[item].items() if name in written}

    def _needs_a_read(self, item: PlannedInstance, search: Search) -> bool:
        """For an entry under `keys` that has no real id to be compared with."""
        template = search.rule.template
        if not template or self._context.rules.is_known(search.type):
            return False
        return template.made_up_id or not self._values[item].get("id")

    def _not_read(self, searches: dict[PlannedInstance, Search]) -> Iterator[PlannedInstance]:
        if not searches:
            return
        seeds = {item: Seed(item.instance, values) for item, values in self._values.items()}
        for item, search in searches.items():
            given = {**item.instance.attributes, **self._written(item), **search.seed({})}
            seeds[item] = Seed(item.instance, {name: given.get(name) for name in self._values[item]})
        with self._head.checkout.keeping_state():
            planned = self._head.checkout.evaluate(list(seeds.values()), [i.instance.address for i in searches], False)
        self._context.inputs.hide(planned.secrets)
        for item, search in searches.items():
            read, template = planned.instances.get(item.instance.address), search.rule.template
            if not (read and template):
                raise Failure(*planned.errors)
            if read.before is None or templates.is_absent(template, read.before, item.instance, self._written(item)):
                yield item

    def _not_listed(self, searches: dict[PlannedInstance, Search]) -> list[PlannedInstance]:
        def is_found(item: PlannedInstance, search: Search) -> bool:
            assert search.rule.row
            values = self._values[item]
            seeds = (search.rule.row.seed(values, found.live) for found in self._context.finder.objects(search))
            return any(values.get("id") in (None, seed.get("id")) for seed in seeds)

        for pause in _PAUSES:
            if searches and pause:
                self._runtime.sleep(pause)
            self._context.finder.read(searches.values(), afresh=True)
            searches = {item: search for item, search in searches.items() if not is_found(item, search)}
        return list(searches)

    def _with_dependents(self, lost: list[PlannedInstance]) -> list[PlannedInstance]:
        """What this run made, and that names one of them. Mere `depends_on` doesn't make it lost."""
        undone = list(lost)
        for item in undone:
            undone += [other for other in self._made if other not in undone and self._is_built_on(other, item)]
        return undone

    def _is_built_on(self, item: PlannedInstance, base: PlannedInstance) -> bool:
        if base.instance.block not in self._head.code.dependencies(item.instance.block):
            return False
        after = item.instance.after or {}
        awaited = frozenset(name for name in self._written(item) if not is_known(after.get(name)))
        is_only_one = base.instance.address == base.instance.block
        if is_only_one and awaited and base.instance.block in self._head.code.sources(item.instance.block, awaited):
            return True  # even if its read doesn't give the value back
        values, texts = self._values[base], [str(leaf) for leaf in leaves(dict(self._written(item)))]
        ids = [str(values[name]) for name in self._context.rules.identifiers if values.get(name)]
        names = leaves(dict(self._head.keys.rule_of(base.instance).naming(values)))
        return any(id in text for id in ids for text in texts) or any(str(name) in texts for name in names)

    def _undo(self, undone: Sequence[PlannedInstance]) -> list[Diagnostic]:
        """Under addresses that the code lacks, a plan deletes just these, and nothing else that depends on them."""
        away = {item: _moved_away(item.instance, number) for number, item in enumerate(undone)}
        seeds = [Seed(item.instance, values) for item, values in self._values.items() if item not in away]
        for item, instance in away.items():
            needs = self._head.code.dependencies(item.instance.block)
            bases = [other.address for base, other in away.items() if base.instance.block in needs]
            seeds.append(Seed(instance, self._values[item], bases))
        checkout, addresses = self._head.checkout, {instance.address for instance in away.values()}
        try:
            planned = checkout.evaluate(seeds, addresses, probing=False)
            self._context.inputs.hide(planned.secrets)
            changing = {address for address, each in planned.instances.items() if each.actions != ("no-op",)}
            if planned.errors or not changing <= addresses:
                message = f"Terraform would also change {some(sorted(changing - addresses))}."
                return planned.errors or [error("not_undone", message)]
            self._runtime.before_write()
            with checkout.applying() as process:
                said = list(self._errors(process))
                return said or ([error("not_undone", "Terraform's delete failed.")] if process.wait() else [])
        except Failure as failure:
            return list(failure.diagnostics)
        except Stopped as stop:
            return [error("stopped", f"The run stopped: {stop}.")]

    def _errors(self, process: program.Process) -> Iterator[Diagnostic]:
        for event in program.events(process.stdout or ()):
            if not self._runtime.may_write():
                process.kill()
            if event.get("diagnostic", {}).get("severity") == "error":
                yield program.diagnostic_of(event["diagnostic"], self._head.tree)

    def _report(self, item: PlannedInstance, why: str, also: list[str], is_undone: bool) -> Diagnostic:
        instance, rules = item.instance, self._context.rules
        others = f", with {some(also)}" if also else ""
        outcome = f"So it was deleted again{others}." if is_undone else f"It could not be deleted again{others}."
        remedies = [] if is_undone else ["Delete it by hand."]
        if self._after_a_crash:
            tagged = rules.has_mark(instance, self._head.keys.rule_of(instance))
            mark = f", with the owner mark {self._head.tree.owner}" if tagged else ""
            remedies.append(f"The last run didn't finish. If it was killed, look for one that it left behind{mark}.")
        remedies.append(self._remedy(instance))
        return self._head.diagnostic(instance, InstanceError("wrong_id", f"{why}. {outcome}", "\n".join(remedies)))

    def _remedy(self, instance: Instance) -> str:
        if self._context.rules.is_known(instance.type):
            return "This is a fault in gitstate. Until it is mended, keep the type in a root with a backend."
        return (
            f"Correct the entry for {instance.type} under `terraform.keys`. If the server makes up any part of the"
            " id, there is none that works: move the resource to a root module with a backend."
        )


def _is_new(item: PlannedInstance, values: Values, status: Status) -> bool:
    """After a replace that failed, the state may still have the old object."""
    before = item.instance.before
    return status == "done" or (status == "failed" and (before is None or before.get("id") != values.get("id")))


def _moved_away(instance: Instance, number: int) -> Instance:
    name = f"gitstate_undone_{number}"
    return replace(instance, address=f"{instance.type}.{name}", module="", name=name, index=None)


def form_of(id: str, attributes: Values) -> str:
    """With attributes in place of their values, the longest first. A short one counts only between separators."""
    values = {f"{{{name}}}": str(v) for name, v in attributes.items() if type(v) in (str, int) and v != ""}
    pieces = [(id, False)]
    for name, value in sorted(values.items(), key=lambda pair: -len(pair[1])):
        alone = re.escape(value) if len(value) >= _SHORTEST_PART else rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"
        pieces = [
            (name, True) if position % 2 else (text, is_name)
            for piece, is_name in pieces
            for position, text in enumerate([piece] if is_name else re.split(f"({alone})", piece))
        ]
    return "".join(text for text, _ in pieces)
