"""Which objects go into the state, and at which addresses. Terraform deletes whatever is there and not in the code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from gitstate.changes.deletion_policy import DeletionPolicy, Policy, deletion_of, entries_for
from gitstate.changes.model import Ground
from gitstate.changes.removed_lines import removed_lines
from gitstate.config import Removal
from gitstate.config.terraform.code import Definition
from gitstate.diagnostics import Diagnostic, Finding, Refused, error
from gitstate.safety.findings.ownership import LeftAlone
from gitstate.safety.ownership import (
    Standing,
    Undeclared,
    ground_to_adopt,
    is_claimed,
    is_half_made,
    left_to_sharer,
    what_becomes_of,
)
from gitstate.safety.siblings import Leaving, Siblings
from gitstate.sdk import Marking, Values
from gitstate.terraform.process.plan_json import Instance, block_of
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.cut_short import is_cut_short
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.ownership import MarkedObjects, has_our_parent, inlined_names, scopes_of
from gitstate.terraform.rebuild.past import PastMatch, PastObjects, about, removals
from gitstate.terraform.rebuild.renames import new_addresses, removed_blocks, unclear_rename


@dataclass(frozen=True, eq=False)
class Placed:
    match: Match  # the declaration whose values go into the state
    instance: Instance  # where they go
    deletion: DeletionPolicy
    old: PastMatch | None = None  # unless the head names the object
    ground: Ground | None = None  # on which it becomes ours


@dataclass(frozen=True, eq=False)
class Released:
    old: PastMatch
    deletion: DeletionPolicy
    to: str | None = None


class Placement:
    """`spared` holds the identities of old objects that Terraform has read, and that are not as declared.

    `waiting` holds those that other projects still use. They stay out of the state, and so as they are.
    """

    def __init__(
        self,
        context: RunContext,
        head: Evaluation,
        past: PastObjects,
        siblings: Siblings[Match],
        destroy: bool,
        spared: Collection[str],
        waiting: Collection[str],
    ) -> None:
        self.placed: dict[str, Placed] = {}  # by their addresses in the state
        self.released: list[Released] = []
        self.heirs: dict[str, Match] = {}  # the objects whose tag keys the head changes in place
        self.adopted: list[Match] = []  # kept against a stated `deletion`, since nothing shows that we created them
        self.earlier: set[str] = set()  # the identities of those that were made under `keys`, and so have no mark
        self._marked: dict[Evaluation, MarkedObjects] = {}
        self._standings: dict[Match, Standing] = {}  # of the old objects that have no mark
        self.diagnostics: list[Diagnostic | Finding] = []
        self._context, self._head, self._past, self._siblings = context, head, past, siblings
        self._destroy, self._spared = destroy, spared
        imports = head.checkout.settings.code.unnamed("import")
        self.imported = {block_of(block.arguments.get("to", "")) for _, block in imports}
        olds = {identity: self._governing(versions) for identity, versions in past.objects.items()}
        of_head = partial(PastMatch, later=[removals(head.tree)], recent=True, is_applied=True, unbroken=False)
        olds = {match.identity: of_head(match) for match in head.spare} | olds
        for match in head.matches.values():
            if destroy:
                olds[match.identity] = of_head(match)
            else:
                olds.pop(match.identity, None)
                self._claim(match)
        self.olds = list(olds.values())
        claimed = [head.matches[address] for address in self.placed]
        self._declared = MarkedObjects(claimed)
        self.earlier |= {identity for identity, old in olds.items() if past.predates_mark(old.match)}
        self.parents = MarkedObjects([*claimed, *(old.match for old in olds.values() if self._is_ours(old.match))])
        deletions = ((old, self._deletion(old.match, old.later, old.match)) for old in olds.values())
        leaving = [(old, deletion) for old, deletion in deletions if self._leaves(old, deletion)]
        deleted = (old.match for old, deletion in leaving if deletion.policy != "keep")
        shared = siblings.sharers(scopes_of(match for match in deleted if self._standings.get(match) == "on_record"))
        self.diagnostics += [left_to_sharer(match.subject, other) for match, other in shared.items()]
        leaving = [(old, deletion) for old, deletion in leaving if old.match not in shared]
        leaving = [(old, deletion) for old, deletion in leaving if old.match.identity not in waiting]
        self.remainders = remainders(claimed, [old.match for old, _ in leaving])
        self._dispose([(old, deletion) for old, deletion in leaving if old.match in self.remainders])

    @cached_property
    def needs(self) -> dict[Placed, set[str]]:
        """The blocks in the state that each depended on."""
        homes = {placed.match.identity: placed.instance.block for placed in self.placed.values()}
        by_block: dict[tuple[Evaluation, str], set[str]] = defaultdict(set)
        evaluations = {placed.match.evaluation for placed in self.placed.values()}
        for match in (match for evaluation in evaluations for match in evaluation.matches.values()):
            by_block[match.evaluation, match.instance.block] |= (
                {homes[match.identity]} if match.identity in homes else set()
            )
        return {
            placed: {
                home
                for block in placed.match.evaluation.code.dependencies(placed.match.instance.block)
                for home in by_block[placed.match.evaluation, block]
            }
            for placed in self.placed.values()
        }

    def seeds(self, deleted_last: Collection[str], resent: Collection[tuple[str, str]] = ()) -> list[Seed]:
        """`deleted_last` are the identities of removed objects that must outlast the updates.

        `resent` has the attributes to leave out, each with its address, so that Terraform sends them.
        """
        needs = self.needs
        late = (placed for placed in self.placed.values() if placed.match.identity in deleted_last)
        last = {block for placed in late for block in (placed.instance.block, *needs[placed])}
        seeds = []
        for placed in self.placed.values():
            match, row = placed.match, placed.match.search.rule.row
            forced: Values = {row.force: True} if row and row.force and placed.deletion.policy == "force" else {}
            attributes = {**match.attributes, **({**forced, **self.remainders[match]} if placed.old else {})}
            attributes = {name: v for name, v in attributes.items() if (placed.instance.address, name) not in resent}
            first = match.instance.block in match.evaluation.created_first
            first |= placed.instance.block in last and placed.instance.address not in self._head.instances
            now = None if placed.old else self._head.matches.get(placed.instance.address)
            tainted = bool(now and now.is_tainted and now.definition.block.provisions("create"))
            if now and not (placed.ground or self._head.checkout.settings.adopt or now.instance.block in self.imported):
                tainted |= is_cut_short(now, self._head, self._past)
            seeds.append(Seed(placed.instance, attributes, needs[placed] - {placed.instance.block}, first, tainted))
        return seeds

    def _claim(self, match: Match) -> None:
        ground = None
        if self._head.checkout.settings.adopt is not True and self._past.predates_mark(match):
            self.earlier.add(match.identity)
        elif match.shows_owner and match.live.owner not in self._context.owners:
            if match.live.owner is None and match.instance.block in self.imported:
                return  # Terraform takes it, by the id that the block gives
            if match.live.owner is None and self._is_our_part(match):
                return  # Terraform's create takes it, and resets what the code leaves out
            try:
                ground = self._ground(match)
            except Refused as refused:
                self.diagnostics += refused.problems
                return
        elif match.live.accounted_for and self._is_untried(match):
            return  # nothing is there that Terraform's create would take from anybody
        elif match.has_mark_beside and match.live.owner != self._head.tree.owner:
            ground = "taken_over"
        versions = (old.match for old in self._past.objects.get(match.identity, ()) if old.is_applied)
        values = next((old for old in versions if old.instance.type == match.instance.type), match)
        instance = replace(
            match.instance, schema_version=values.instance.schema_version, sensitive=values.instance.sensitive
        )
        # `removed` is about objects that have left the code. Here it only lifts guards, for a replacement.
        lifting = {name: policy for name, policy in self._head.tree.removed.items() if policy in ("force", "if_empty")}
        deletion = self._deletion(match, [lifting], values)
        self.placed[match.address] = Placed(values, instance, deletion, ground=ground)

    def _is_ours(self, match: Match) -> bool:
        is_earlier = match.identity in self.earlier and match.identity not in self._spared
        return is_earlier or match.live.owner in self._context.owners

    def _is_untried(self, match: Match) -> bool:
        standing = self._past.standing(match, has_our_parent=False, is_as_declared=False)
        return standing == "anothers" and not self._head.checkout.settings.adopt

    def _is_our_part(self, match: Match) -> bool:
        """Whether it came with a parent that the head declares."""
        if not ((found := match.found) and found.type.comes_with_parent):
            return False
        parents = {(found.client.scope, kind, found.attribute(name)) for name, kind in found.type.parent_fields.items()}
        return any(each.found and each.found.id in parents for each in self._head.matches.values())

    def _ground(self, match: Match) -> Ground:
        found, adopt = match.found, self._head.checkout.settings.adopt
        is_bare = found and not match.live.owner and is_cut_short(match, self._head, self._past)
        if found and is_bare and not adopt and not found.client.contents(found.live):
            return "interrupted"
        alike = frozenset(each for each in self._head.matches.values() if each.live.owner == match.live.owner)
        is_later = self._context.rules.is_marked_later(match.instance, match.search.rule)
        may_be_ours = not is_later or self._past.was_attempted(match)
        return ground_to_adopt(
            match.subject,
            match.existing,
            found.type.marking if found else Marking.AT_CREATE,
            adopt,
            lambda: bool(found and may_be_ours and found.client.is_blank(found.live)),
            lambda: self._siblings.moved_here(match, match.live.owner or "", alike, self._past.lately),
        )

    def _leaves(self, old: PastMatch, deletion: DeletionPolicy) -> bool:
        """Whether it is ours to delete or release."""
        match, row, owners = old.match, old.match.search.rule.row, self._context.owners
        template = match.search.rule.template
        if (row and row.lingers(match.live)) or match.is_blank or (template and template.stays):
            return False
        standing: Standing | None = None
        is_earlier = match.identity in self.earlier
        as_declared = (match.shows_owner and not is_earlier) or match.identity not in self._spared
        if is_earlier:
            self._standings[match] = standing = "on_record"
        elif not match.shows_owner:
            if (parent := self._declared.of(match)) and inlined_names(
                match.search.rule, match.search.naming, parent.instance, parent.definition
            ):
                return False
            is_ours = has_our_parent(match, self.parents, owners)
            standing = self._past.standing(match, has_our_parent=is_ours, is_as_declared=as_declared)
            if (parent := self._own_parent(match)) and not self.parents.of(match):
                # That commit may have taken a stranger's object for its own.
                standing = "ours" if parent.live.owner in owners else "anothers"
            self._standings[match] = standing
        adopt = match.evaluation.checkout.settings.adopt
        may_be_anothers = adopt or self._siblings.owns(match.live.owner)
        live = replace(match.live, lingers=None) if match.is_part else match.live  # a part's is its parent
        head = self._head.tree
        claimed = is_claimed(
            head, match.address, about(match.address, head.removed), was_adopted=old.recent and bool(adopt)
        )
        undeclared = Undeclared(
            match.subject,
            live,
            deletion.policy,
            standing,
            lambda: as_declared,
            claimed,
            old.recent and not may_be_anothers,
            is_half_made=bool(
                match.marked
                and match.found
                and is_half_made(match.found, was_attempted=self._past.was_attempted(match))
            ),
        )
        if isinstance(outcome := what_becomes_of(undeclared, owners), LeftAlone):
            self.diagnostics.append(outcome)
        return outcome in ("delete", "release")

    def _dispose(self, leaving: list[tuple[PastMatch, DeletionPolicy]]) -> None:
        taken = self._siblings.destinations([Leaving(old.match, old.match.subject, policy) for old, policy in leaving])
        self.diagnostics += taken.findings
        renamed = self._renamed([pair for pair in leaving if pair[0].match not in taken.owners])
        for old, deletion in sorted(leaving, key=lambda pair: pair[0] not in renamed):
            match, new_owner = old.match, taken.owners.get(old.match)
            successor = None if new_owner else renamed.get(old) or self._successor(old)
            is_retagged = old in renamed or match.search.rule.is_tag_keyed
            if successor and is_retagged and not (deletion.named and deletion.policy == "keep"):
                self.heirs[successor.address] = match
            elif new_owner or deletion.policy == "keep":
                if (match.marked or match.has_mark_beside) and match.found:
                    self.released.append(Released(old, deletion, new_owner))
                settings = match.evaluation.checkout.settings
                if match.shows_owner and settings.created_deletion and not (new_owner or deletion.named):
                    self.adopted.append(match)
                continue
            elif not successor and deletion.policy != "protect" and self._outlasts_delete(match):
                if (match.marked or match.has_mark_beside) and match.found:
                    self.released.append(Released(old, replace(deletion, policy="keep")))
                continue
            if instance := successor or self._vacancy(match):
                self.placed[instance.address] = Placed(match, instance, deletion, old)

    def _outlasts_delete(self, match: Match) -> bool:
        """It would keep its mark, and every later run would delete it again."""
        table = self._context.rules.table_of(match.instance)
        return bool(table and table.skips_delete and match.instance.attributes.get(table.skips_delete))

    def _renamed(self, leaving: list[tuple[PastMatch, DeletionPolicy]]) -> dict[PastMatch, Instance]:
        """The new places of those that their address marks find. An entry under `removed` says that one has none."""
        head, places = self._head, dict[PastMatch, Instance]()
        by_scope = defaultdict[str, dict[str, PastMatch]](dict)
        filled = {*head.matches, *(old.match.address for old, _ in leaving if self._successor(old))}
        explained = self.imported | removed_blocks(head.code, (old.match.instance.block for old, _ in leaving))
        for old, _ in () if self._destroy else leaving:
            is_named = any(entries_for(old.match.address, about(old.match.address, head.tree.removed)))
            if old.match.marked and old.match.live.address and not (is_named or self._successor(old)):
                by_scope[old.match.search.scope][old.match.address] = old
        for scope, olds in by_scope.items():
            searches = {a: search for a, search in head.searches.items() if search.address and search.scope == scope}
            new = (head.instances[address] for address in searches if address not in filled)
            versions = dict.fromkeys(old.match.evaluation for old in olds.values())
            moves = [move for version in versions for move in self._past.moves_since(version.tree)]
            pairs = new_addresses({address: old.match.instance for address, old in olds.items()}, new, moves, explained)
            for before, after in pairs.sure.items():
                was = olds[before].match.instance
                places[olds[before]] = replace(
                    head.instances[after], schema_version=was.schema_version, sensitive=was.sensitive
                )
            self.diagnostics += [unclear_rename(*each, head.code) for each in pairs.unclear]
        return places

    def _successor(self, old: PastMatch) -> Instance | None:
        """Its own place, if the head has given that a key which finds nothing."""
        match, head = old.match, self._head
        new = head.instances.get(match.address)
        if not (new and old.unbroken) or match.address in head.matches or match.address in self.placed:
            return None
        return (
            replace(match.instance, provider=new.provider) if new.provider in head.providers_reaching(match) else None
        )

    def _vacancy(self, match: Match) -> Instance | None:
        if not (providers := self._head.providers_reaching(match)):
            message = f"{match.address} is to be deleted, and no `provider` block leads to {match.search.scope} now."
            lines = removed_lines([match.address], "keep")
            remedy = f"Keep or add one, with any alias, until it is gone. Or leave the object:\n{lines}"
            self.diagnostics.append(error("provider_gone", message, remedy, match.definition.location, match.address))
            return None
        instance = replace(match.instance, provider=providers[0])
        if within := self._in_its_block(instance):
            return within
        # Where the head still has the block, Terraform would use that block's provider and settings.
        is_declared = instance.block in self._head.code.definitions and not self._destroy
        peers = (each.instance for each in self.placed.values() if each.instance.resource == instance.resource)
        if instance.address in self.placed or is_declared or any(each.provider != instance.provider for each in peers):
            name = f"{instance.name}_removed_{len(self.placed)}"
            return replace(instance, address=f"{instance.type}.{name}", module="", name=name, index=None)
        return instance

    def _in_its_block(self, instance: Instance) -> Instance | None:
        """For one that its loop has dropped. Terraform runs a provisioner only for the instances of its own block."""
        now = self._head.code.definitions.get(instance.block)
        peers = [each for each in self._head.instances.values() if each.block == instance.block]
        if not (now and now.block.provisions("destroy")) or any(each.provider != instance.provider for each in peers):
            return None
        taken = {*self.placed, *(() if self._destroy else self._head.instances)}
        if instance.address in taken and isinstance(instance.index, int):  # the others have moved up
            index = max(each.index for each in (instance, *peers) if isinstance(each.index, int)) + len(self.placed) + 1
            instance = replace(instance, address=f"{instance.address.rpartition('[')[0]}[{index}]", index=index)
        return None if instance.address in taken else instance

    def declared_policy(self, match: Match) -> Policy:
        settings = match.evaluation.checkout.settings
        if _prevents_destroy(match.definition):
            return "protect"
        if settings.adopt and settings.created_deletion and self._is_created(match):
            return settings.created_deletion
        return settings.deletion

    def _is_created(self, match: Match) -> bool:
        """One with no mark goes by its parent."""
        maker = match if match.shows_owner or match.is_part else self._own_parent(match)
        return bool(maker and {maker.live.owner, maker.creator}.issubset(self._context.owners))

    def _own_parent(self, match: Match) -> Match | None:
        """As its own commit declares it."""
        if match.evaluation not in self._marked:
            self._marked[match.evaluation] = MarkedObjects(match.evaluation.matches.values())
        return self._marked[match.evaluation].of(match)

    def _governing(self, versions: Sequence[PastMatch]) -> PastMatch:
        """The newest, unless the applied commit may be newer still and is more cautious."""
        rivals = [versions[0], *(old for old in versions if old.applied_elsewhere)]
        return max(rivals, key=lambda old: self._deletion(old.match, old.later, old.match).caution)

    def _deletion(self, match: Match, later: Sequence[Mapping[str, Removal]], values: Match) -> DeletionPolicy:
        """`values` is the declaration that goes into the state, from which Terraform takes `force_destroy`."""
        row, policy = match.search.rule.row, self.declared_policy(match)
        now = self._head.code.definitions.get(match.instance.block)  # it guards what its loop has dropped
        if now and _prevents_destroy(now):
            policy = "protect"
        elif policy == "if_empty" and row and row.force and values.attributes.get(row.force):
            policy = "force"
        return deletion_of(match.address, policy, [about(match.address, removed) for removed in later])


def remainders(staying: Sequence[Match], leaving: Sequence[Match]) -> dict[Match, Values]:
    """What to lay over each that is leaving, so that its delete spares what another means. Some have nothing left."""
    meant: dict[tuple[object, ...], list[Values]] = defaultdict(list)
    result: dict[Match, Values] = {}
    for position, match in enumerate([*staying, *leaving]):
        search, row = match.search, match.search.rule.row
        others = meant[search.scope, row.native.name, match.live.id, row.part] if row else []
        if position >= len(staying):
            rest = row.remainder(search.naming, others, match.live) if row else {}
            result |= {} if rest is None else {match: rest}
        others.append(search.naming)
    return result


def _prevents_destroy(definition: Definition) -> bool:
    return (definition.block.lifecycle("prevent_destroy") or "false") != "false"
