"""Which objects go into the state, and at which addresses. Terraform deletes whatever is there and not in the code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gitstate.changes.deletion_policy import DeletionPolicy, deletion_of
from gitstate.changes.remedies import removed_lines
from gitstate.config import Removal
from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.plan.diff.ownership import INTERRUPTED
from gitstate.sdk import UNKNOWN, Marking, Values
from gitstate.terraform.process.plan_json import Instance, block_of
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.moves import RootModuleMoves
from gitstate.terraform.rebuild.ownership import MarkedObjects, conflict, has_our_parent
from gitstate.terraform.rebuild.past import PastMatch, PastObjects, about, removals
from gitstate.terraform.rebuild.stand_ins import entry_for
from gitstate.values.keys import key_text


@dataclass(frozen=True, eq=False)
class Placed:
    match: Match  # the declaration whose values go into the state
    instance: Instance  # where they go
    deletion: DeletionPolicy
    old: PastMatch | None = None  # unless the head names the object
    adoption: str = ""  # the ground on which it becomes ours


@dataclass(frozen=True, eq=False)
class Released:
    old: PastMatch
    deletion: DeletionPolicy
    to: str | None = None


class Placement:
    """`spared` holds the identities of old objects that have turned out not to be ours."""

    def __init__(
        self,
        context: RunContext,
        head: Evaluation,
        past: PastObjects,
        moves: RootModuleMoves,
        destroy: bool,
        spared: Collection[str],
    ) -> None:
        self.placed: dict[str, Placed] = {}  # by their addresses in the state
        self.released: list[Released] = []
        self.heirs: dict[str, Match] = {}  # the objects whose tag keys the head changes in place
        self.diagnostics: list[Diagnostic] = []
        self._context, self._head, self._past, self._moves = context, head, past, moves
        self._destroy, self._spared = destroy, spared
        imports = head.checkout.settings.code.unnamed("import")
        self._imported = {block_of(block.arguments.get("to", "")) for _, block in imports}
        olds = {identity: versions[0] for identity, versions in past.objects.items()}
        for match in head.matches.values():
            if destroy:
                olds[match.identity] = PastMatch(
                    match, [removals(head.tree)], recent=True, is_applied=True, unbroken=False
                )
            else:
                olds.pop(match.identity, None)
                self._claim(match)
        claimed = [head.matches[address] for address in self.placed]
        self._declared = MarkedObjects(claimed)
        versions = {old.match.evaluation for old in olds.values()}
        self._own_parents = {version: MarkedObjects(version.matches.values()) for version in versions}
        self.parents = MarkedObjects(
            [*claimed, *(old.match for old in olds.values() if old.match.live.owner in context.owners)]
        )
        deletions = ((old, _deletion(old.match, old.later, old.match, head)) for old in olds.values())
        leaving = [(old, deletion) for old, deletion in deletions if self._is_ours(old, deletion)]
        self.remainders = remainders(claimed, [old.match for old, _ in leaving])
        self._dispose([(old, deletion) for old, deletion in leaving if old.match in self.remainders])

    def seeds(self) -> list[Seed]:
        homes = {placed.match.identity: placed.instance.block for placed in self.placed.values()}
        by_block: dict[tuple[Evaluation, str], set[str]] = defaultdict(set)
        evaluations = {placed.match.evaluation for placed in self.placed.values()}
        for match in (match for evaluation in evaluations for match in evaluation.matches.values()):
            by_block[match.evaluation, match.instance.block] |= (
                {homes[match.identity]} if match.identity in homes else set()
            )
        lasting = {evaluation: set(_created_first(evaluation)) for evaluation in evaluations}
        seeds = []
        for placed in self.placed.values():
            match, row = placed.match, placed.match.search.rule.row
            needed = match.evaluation.code.dependencies(match.instance.block)
            dependencies = {home for block in needed for home in by_block[match.evaluation, block]}
            forced: Values = {row.force: True} if row and row.force and placed.deletion.policy == "force" else {}
            attributes = {**match.attributes, **({**forced, **self.remainders[match]} if placed.old else {})}
            first = match.instance.block in lasting[match.evaluation]
            seeds.append(Seed(placed.instance, attributes, dependencies - {placed.instance.block}, first))
        return seeds

    def _claim(self, match: Match) -> None:
        owner, row, adoption = match.live.owner, match.search.rule.row, ""
        is_strange = owner not in self._context.owners if match.marked else bool(owner and not (row and row.part))
        if is_strange and owner not in self._context.owners:
            if owner is None and match.instance.block in self._imported:
                return  # Terraform takes it, by the id that the block gives
            if not (adoption := self._ground(match)):
                self.diagnostics.append(conflict(match, owner))
                return
        versions = (old.match for old in self._past.objects.get(match.identity, ()) if old.is_applied)
        values = next((old for old in versions if old.instance.type == match.instance.type), match)
        instance = replace(
            match.instance, schema_version=values.instance.schema_version, sensitive=values.instance.sensitive
        )
        # `removed` is about objects that have left the code. Here it only lifts guards, for a replacement.
        lifting = {name: policy for name, policy in self._head.tree.removed.items() if policy in ("force", "if_empty")}
        deletion = _deletion(match, [lifting], values, self._head)
        self.placed[match.address] = Placed(values, instance, deletion, adoption=adoption)

    def _ground(self, match: Match) -> str:
        owner, api = match.live.owner, match.found.client.api
        if self._head.checkout.settings.adopt == (owner or True):
            return f"taken from {owner}" if owner else "it has no owner"
        if owner is None:
            return INTERRUPTED if api.marking is Marking.AFTER_CREATE and api.is_blank(match.live) else ""
        rivals = [each for each in self._head.matches.values() if each.live.owner == owner]
        return f"moved here from {owner}" if self._moves.moved_here(match, rivals) else ""

    def _is_ours(self, old: PastMatch, deletion: DeletionPolicy) -> bool:
        match, row = old.match, old.match.search.rule.row
        if deletion.policy == "forget" or match.identity in self._spared or (row and row.lingers(match.live)):
            return False
        if match.marked or (match.live.owner and not (row and row.part)):
            if match.live.owner is None and old.recent and deletion.policy != "keep":
                self.diagnostics.append(left_alone(match, "has no owner mark"))
            return match.live.owner in self._context.owners
        if (parent := self._declared.of(match)) and row:
            written = parent.definition.block.written.intersection(row.inlined_as)
            if any((parent.instance.after or {}).get(name) not in (None, UNKNOWN, [], "") for name in written):
                return False
        if (parent := self._own_parents[match.evaluation].of(match)) and not self.parents.of(match):
            return parent.live.owner in self._context.owners  # that commit took a stranger's object for its own
        return old.recent or has_our_parent(match, self.parents, self._context.owners)

    def _dispose(self, leaving: list[tuple[PastMatch, DeletionPolicy]]) -> None:
        named = [old.match for old, deletion in leaving if deletion.named or deletion.policy == "keep"]
        taken, problems = self._moves.destinations([old.match for old, _ in leaving], named)
        self.diagnostics += problems
        for old, deletion in leaving:
            match, new_owner = old.match, taken.get(old.match.identity)
            successor = None if new_owner else self._successor(old)
            if successor and match.search.rule.is_tag_keyed and not (deletion.named and deletion.policy == "keep"):
                self.heirs[match.address] = match
            elif new_owner or deletion.policy == "keep":
                if match.marked and match.search.rule.row:
                    self.released.append(Released(old, deletion, new_owner))
                continue
            if instance := successor or self._vacancy(match):
                self.placed[instance.address] = Placed(match, instance, deletion, old)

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
            message = (
                f"{match.address} is to be deleted, and no `provider` block leads to {match.search.client.scope} now."
            )
            remedy = f"Keep one until it is gone, or leave the object:\n{removed_lines([match.address], 'keep')}"
            self.diagnostics.append(error("provider_gone", message, remedy, match.definition.location, match.address))
            return None
        instance = replace(match.instance, provider=providers[0])
        # Where the head still has the block, Terraform would use that block's provider and settings.
        if instance.address in self.placed or (instance.block in self._head.code.definitions and not self._destroy):
            name = f"{instance.name}_removed_{len(self.placed)}"
            return replace(instance, address=f"{instance.type}.{name}", module="", name=name, index=None)
        return instance


def left_alone(match: Match, why: str) -> Diagnostic:
    message = f"{match.address} is no longer declared, but {key_text(match.search.naming)} {why}, so it is left alone."
    return warning("left_alone", message, "", match.definition.location, match.address)


def remainders(staying: Sequence[Match], leaving: Sequence[Match]) -> dict[Match, Values]:
    """What to lay over each that is leaving, so that its delete spares what another means. Some have nothing left."""
    meant: dict[tuple[object, ...], list[Values]] = defaultdict(list)
    result: dict[Match, Values] = {}
    for position, match in enumerate([*staying, *leaving]):
        search, row = match.search, match.search.rule.row
        others = meant[search.client.scope, search.client.api.name, match.live.id, row.part] if row else []
        if position >= len(staying):
            rest = row.remainder(search.naming, others, match.live) if row else {}
            result |= {} if rest is None else {match: rest}
        others.append(search.naming)
    return result


def _deletion(match: Match, later: Sequence[Mapping[str, Removal]], values: Match, head: Evaluation) -> DeletionPolicy:
    """`values` is the declaration that goes into the state, from which Terraform takes `force_destroy`."""
    row, where = match.search.rule.row, match.definition.location
    deletion = match.evaluation.checkout.settings.deletion
    now = head.code.definitions.get(match.instance.block, match.definition)  # it guards what its loop has dropped
    if any((each.block.lifecycle("prevent_destroy") or "false") != "false" for each in (match.definition, now)):
        deletion = "protect"
    elif deletion == "if_empty" and row and row.force and values.attributes.get(row.force):
        deletion = "force"
    declaration = entry_for(match.evaluation.tree, match.address, match.instance.type, where, deletion).declaration
    return deletion_of(declaration, [about(match.address, removed) for removed in later])


def _created_first(evaluation: Evaluation) -> Iterator[str]:
    """`create_before_destroy` spreads to what a block depends on, and a state remembers it for the block's removal."""
    for name, each in evaluation.code.named("resource").items():
        if each.block.lifecycle("create_before_destroy") == "true":
            yield from (name, *evaluation.code.dependencies(name))
