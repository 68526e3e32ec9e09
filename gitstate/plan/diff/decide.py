"""What must change for one declaration of the head: a function of what was read, which makes no call."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from gitstate.changes.deletion_policy import DeletionPolicy, entries_for
from gitstate.changes.model import Action, Change, Delta
from gitstate.config import masked, references
from gitstate.config.lookup_types import is_list
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, warning
from gitstate.live.found import Found, progress_of
from gitstate.live.resolver import Referent
from gitstate.plan.decision import Decision
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.lists.decide import Listed
from gitstate.plan.diff.lists.guards import empty_lists, harm_from_lists, is_edited_list
from gitstate.plan.diff.matching import nothing_to_look_up, refusal
from gitstate.plan.diff.moving_values import left_as_it_is, outrun
from gitstate.plan.diff.on_request import not_yet_ours
from gitstate.plan.diff.ownership import claim, ground_for
from gitstate.plan.diff.produced import produced
from gitstate.plan.diff.properties import differing, forcing_replace, unedited
from gitstate.plan.diff.reasons.own import reason_for
from gitstate.plan.diff.write_only import is_due, write_only
from gitstate.plan.read.lineage import Version
from gitstate.safety.findings.edits import CannotSend
from gitstate.safety.findings.ownership import AdoptWouldReplace, NotOurs
from gitstate.safety.ownership import counts_as_ours
from gitstate.sdk import UNKNOWN, Desired, Live, Marking, Preview, ProviderError, State, Values, is_known
from gitstate.values.compare import Dropped, canonical, differences, without_apart
from gitstate.values.keep_live import inherited, over_live
from gitstate.values.keys import whole_parts


def decide(version: Version, facts: Facts, *, excluded: bool) -> Decision:
    """All that it depends on must be decided. Raises `Unanswered` if it needs more to be read."""
    declaration, deciding, found = version.declaration, _Deciding(version, facts), None
    blocked = excluded or any(each.blocked for each in deciding.upstream)
    try:
        found = facts.matching.match(version)
        decision = deciding.look_up(found, blocked) if declaration.lookup else deciding.manage(found, blocked)
    except (Failure, Refused) as stop:
        deciding.problems += () if excluded else stop.diagnostics if isinstance(stop, Failure) else stop.problems
        decision, blocked = Decision(version, dict.fromkeys(declaration.key, UNKNOWN), found), True
    if blocked:
        decision = Decision(version, decision.key, found or decision.found, hidden=decision.hidden, blocked=True)
    return replace(decision, wanted=facts.old.observation.wanted(version.identity), problems=tuple(deciding.problems))


class _Deciding:
    def __init__(self, version: Version, facts: Facts) -> None:
        self.problems: list[Diagnostic | Finding] = []
        self.upstream = [facts.decided[address] for address in sorted(version.declaration.depends_on)]
        self._version, self._declaration, self._facts = version, version.declaration, facts
        self._old, self._missing, self._owners = facts.old, facts.missing, facts.old.lineage.owners
        self._resolver = facts.old.lineage.resolver(version, lambda a: facts.decided[a].referent, facts.missing.inputs)

    def look_up(self, found: Found | None, blocked: bool) -> Decision:
        version, key = self._version, self._resolver.key(self._declaration)
        if is_list(self._declaration.type):
            if blocked:
                return Decision(version, key, found)
            decision = Listed(version, self._facts, key, found).decision()
            self.problems += decision.problems
            return decision
        if producer := self._declaration.producer:
            found = produced(version, self._old, key, found)
        if found and is_known(key):
            after, problems = self._missing.yet_to_change(self._declaration)
            self.problems += problems
            return Decision(version, key, found, after=after, hidden=self._hidden_in(found))
        if is_known(key) and not any(map(self._may_bring, self.upstream)):
            if blocked or not producer:
                raise Failure(*([] if blocked else [nothing_to_look_up(self._declaration, key, version.client.scope)]))
            problem = self._missing.not_produced(self._declaration, producer)
            if problem.severity == "error":
                raise Failure(problem)
            self.problems.append(problem)
        return Decision(version, key, late=True, hidden=self._facts.secrecy.hidden(version, None, {}))

    def _hidden_in(self, found: Found) -> frozenset[str]:
        """Of a looked-up object."""
        lineage, inputs = self._old.lineage, self._missing.inputs
        hidden = self._facts.secrecy.hidden(self._version, found, {})
        if lineage.others and not lineage.connections.offline:
            former = lineage.others.former_secrets.of(self._declaration)
            inputs.hide([found.live.properties.get(name) for name in former])
            inputs.hide_attributes(self._version.address, hidden := hidden | former)
        return hidden

    def _may_bring(self, other: Decision) -> bool:
        """Whether what this run does for another declaration may make a lookup's object appear."""
        is_parent = other.version.address in self._declaration.parents
        return other.late or other.is_remade or (other.change is not None and not is_parent)

    def manage(self, found: Found | None, blocked: bool) -> Decision:
        version, declaration = self._version, self._declaration
        key = self._resolver.key(declaration)
        key = {**key, **dict.fromkeys(self._within_replaced(key), UNKNOWN)}
        resolver = self._resolver.with_itself(version.address, Referent(key=key, client=version.client))
        declared = resolver.checked_properties(declaration, key)
        found = found or self._under_former_key(key, declared)
        decision = Decision(version, key, found, hidden=self._facts.secrecy.hidden(version, found, declared))
        if blocked:
            if found and not counts_as_ours(found, self._owners):
                ground_for(self._version, self._facts, found)
            return decision
        self.problems += self._missing.unset_secrets(declaration)
        if found:
            return self._existing(decision, found, declared)
        self.problems += empty_lists(version, self._facts.decided)
        return self._new(decision, "create", declared)

    def _within_replaced(self, key: Values) -> list[str]:
        """The key attributes that name a parent which this run replaces, even if the commit alone gives the name."""
        ids = [other.found.live.id for other in self.upstream if other.found and other.is_remade]
        specs = self._declaration.type.key
        return [name for name, value in key.items() if specs[name].within and canonical(specs[name], value) in ids]

    def _under_former_key(self, key: Values, declared: Values) -> Found | None:
        """Its object under an earlier key, if that can be given the new one in place."""
        if (found := self._facts.matching.former(self._version)) is None:
            return None
        wanted = masked(over_live(self._declaration, key, declared, found.live.properties))
        moved = not is_known(key) or whole_parts(found.type, key) != whole_parts(found.type, found.key)
        if moved or forcing_replace(
            self._version, self._facts, found, differing(self._version, self._facts, found, declared, wanted)[0]
        ):
            return None
        self._facts.matching.claim(self._version, found.id)
        return found

    def _existing(self, decision: Decision, found: Found, declared: Values) -> Decision:
        declaration, owner = self._declaration, found.live.owner
        apart = self._facts.items_apart.get(found.id, {})
        if apart or found.live.apart:
            found = replace(found, live=without_apart(found.live, apart, declared))
        decision = replace(decision, found=found, apart=apart, unedited=unedited(self._version, self._old, found))
        wanted = over_live(declaration, decision.key, declared, found.live.properties, decision.unedited)
        wanted = self._missing.comparable(declaration, self._completed(wanted, is_new=False), found.live.properties)
        ignored = (*declaration.ignore, *((name,) for name in declared if name not in wanted))
        dropped: Dropped = {}
        if preview := self._preview(decision, found.live, Desired(decision.key, wanted, self._owners[0], ignored)):
            after, forcing = preview.changes, list(preview.forcing)
        else:
            after, dropped = differing(self._version, self._facts, found, declared, wanted)
            forcing = forcing_replace(self._version, self._facts, found, after)
        forcing += [name for name, value in decision.key.items() if not is_known(value)]
        if not preview and outrun(self._version, self._facts, found, forcing):
            self.problems.append(left_as_it_is(self._version, forcing))
            decision = replace(decision, kept=frozenset(forcing))
            after, forcing = {name: value for name, value in after.items() if name not in forcing}, []
        self.problems += harm_from_lists(self._version, self._facts, found, after, forcing)
        decision = self._with_sends(decision, found, wanted)
        after = {**after, **{name: wanted[name] for name in sorted(decision.sends)}}

        is_asked = self._facts.on_request.replaces(self._version, found)
        ground = claim(self._version, self._facts, found, differs=bool(after or forcing or is_asked))
        if is_asked and ground not in (None, "taken_over"):
            raise not_yet_ours(self._version)
        if isinstance(ground, NotOurs):
            self.problems += [ground] if self._old.lineage.record.is_kept else []
            return decision
        if forcing and ground and owner not in self._owners:
            now = "" if forcing[0] in decision.hidden else str(found.attribute(forcing[0]))
            raise Refused(AdoptWouldReplace(self._version.subject(found.key), forcing[0], detail=now))
        if forcing or is_asked:
            return self._new(decision, "replace", declared, forcing, preview)
        for name in sorted(decision.write_only.intersection(after, found.live.withheld)):
            self.problems.append(CannotSend(self._version.subject(found.key), name))
        if ground:
            changing = replace(decision, dropped=dropped)
            return self._changed(changing, "adopt", after, ground=ground, new_owner=self._owners[0])
        if (note := preview.note if preview else "") or after:
            return self._changed(replace(decision, dropped=dropped), "update", after, note=note)
        if found.live.state is State.UNSETTLED:
            message = f"{declaration.address}: it is as declared, but not ready{progress_of(found.live)}."
            self.problems.append(warning("not_ready", message, "", declaration.location, declaration.address))
        return decision

    def _with_sends(self, decision: Decision, found: Found, wanted: Values) -> Decision:
        version, facts = self._version, self._facts
        names = [name for name in write_only(self._declaration) if name in wanted]
        if not names or facts.standings.is_in_doubt(version, found):
            return decision
        due = (name for name in names if is_due(self._old.lineage, facts.decided, facts.sent, version, name))
        return replace(decision, write_only=frozenset(names), sends=frozenset(due))

    def _new(
        self,
        decision: Decision,
        action: Action,
        declared: Values,
        forcing: Collection[str] = (),
        preview: Preview | None = None,
    ) -> Decision:
        declaration, found = self._declaration, decision.found
        decision = replace(decision, write_only=frozenset(), sends=frozenset())  # a create sends them all
        after = inherited(declaration, decision.key, declared, found.live.properties if found else {})
        after = self._completed(after, is_new=True)
        if found is None:
            desired = Desired(decision.key, after, self._owners[0])
            self._preview(decision, None, desired)
            restores = self._restorable(desired)
            return self._changed(replace(decision, restores=restores), action, after, restores=restores and restores.id)
        named = any(entries_for(declaration.address, self._version.snapshot.tree.removed))
        causes = references([values.get(n) for values in (declaration.key, declaration.properties) for n in forcing])
        remade = {other.version.address for other in self.upstream if other.is_remade}
        return self._changed(
            decision,
            action,
            after,
            forcing,
            preview,
            deletion=DeletionPolicy(
                declaration.deletion_for(self._facts.standings.is_created(self._version, found)), named
            ),
            on_delete=found.live.on_delete,
            follows=tuple(sorted(remade.intersection(ref.name for ref in causes if ref.kind == "resource"))),
            note=preview.note if preview else "",
        )

    def _changed(
        self,
        decision: Decision,
        action: Action,
        after: Values,
        forcing: Collection[str] = (),
        preview: Preview | None = None,
        **more: Any,
    ) -> Decision:
        version, declaration, found, kind = self._version, self._declaration, decision.found, self._declaration.type
        shown = after
        if action == "replace" and found:
            shown = {name: decision.key[name] for name in forcing if name in decision.key and name not in after}
            wanted = masked(over_live(declaration, decision.key, after, found.live.properties, decision.unedited))
            shown |= preview.changes if preview else differences(found.type, found.live, wanted, {})
            # Only history shows an edit to a record that the API fills in.
            shown = {**shown, **{name: wanted[name] for name in forcing if name in wanted and name not in shown}}
        diff = {
            name: Delta.of(
                kind.properties.get(name) or kind.key[name],
                found and found.attribute(name),
                value,
                hidden=self._facts.secrecy.screen(decision, name),
                forces=name in forcing,
            )
            for name, value in shown.items()
        }
        changing = {name: value for name, value in shown.items() if name in kind.properties}
        remade = (other.change for other in self.upstream if other.is_remade)
        causes = [change.reason for change in remade if change and not is_known([shown, decision.key])]
        if action == "replace" and not forcing:
            causes.append("config")  # by --replace
        if is_edited_list(version, self._facts.decided, shown):
            causes.append("config")
        reason = reason_for(self._old, version, found, changing, causes)
        place = version.address, kind.name, version.client.scope, decision.key, version.origin
        if kind.marking is Marking.NEVER or kind.comes_with_parent:
            more["under_another"] = not self._facts.standings.has_our_parent(version, decision.key, found)
        change = Change(action, reason, *place, found.existing if found else None, diff, **more)
        return replace(decision, change=change, after=after)

    def _completed(self, properties: Values, *, is_new: bool) -> Values:
        properties, problems = self._missing.with_parameters(self._declaration, properties, is_new)
        self.problems += problems
        return properties

    def _preview(self, decision: Decision, live: Live | None, desired: Desired) -> Preview | None:
        is_asked = is_known(decision.key) or self._declaration.type.previews_unknown_keys
        if not (self._version.client.offers("preview") and is_asked):
            return None
        live = live if is_known(decision.key) else None
        pending = [other.key for other in self.upstream if other.change or other.late]
        try:
            return self._facts.answers.preview(self._version, live, desired, pending)
        except ProviderError as problem:
            if decision.found and not counts_as_ours(decision.found, self._owners):
                ground_for(self._version, self._facts, decision.found)  # that it is another's matters more
            raise refusal(self._declaration, "rejected", str(problem), problem.remedy) from None

    def _restorable(self, desired: Desired) -> Live | None:
        if not (self._version.client.offers("restorable") and is_known(desired.key)):
            return None
        try:
            return self._facts.answers.restorable(self._version, desired)
        except ProviderError as problem:
            raise refusal(self._declaration, "unreadable", str(problem), problem.remedy) from None
