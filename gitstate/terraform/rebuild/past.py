"""The objects that earlier commits declared. A version is evaluated only where it may say what newer ones don't."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile

from gitstate.changes.deletion_policy import entries_for, without_inherited
from gitstate.changes.removed_lines import removed_lines
from gitstate.config import Removal, Tree
from gitstate.config.terraform.code import LOOPS, Code
from gitstate.config.terraform.providers import provider_of
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, some, warning
from gitstate.history.ranges import Range
from gitstate.project.project import Project
from gitstate.project.snapshots import Snapshot, read_past
from gitstate.safety.findings.ownership import AmbiguousKey
from gitstate.safety.ownership import Evidence, Standing, standing_of
from gitstate.sdk import ProviderError
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.plan_json import Instance, block_of
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.heirs import Heirs
from gitstate.terraform.rebuild.keys import KeyRule, KeyRules, deciding_sources
from gitstate.terraform.rebuild.renames import Move, moves_in
from gitstate.terraform.rebuild.search import Search
from gitstate.terraform.rebuild.state_only.fingerprint import fingerprint
from gitstate.terraform.rebuild.under_keys import has_entry, lacks_mark_of_look_up
from gitstate.terraform.rebuild.unreviewed import code_run_by_planning


@dataclass(frozen=True, eq=False)
class PastMatch:
    """An earlier commit's word on an object."""

    match: Match
    later: Sequence[Mapping[str, Removal]]  # what the commits since then removed, newest first
    recent: bool  # more than the look-back names it
    is_applied: bool
    unbroken: bool  # every commit since has had its block
    applied_elsewhere: bool = False  # its commit is the applied one, and the head's history lacks it


class PastObjects:
    def __init__(
        self,
        context: RunContext,
        project: Project,
        head: Evaluation,
        doubted: Collection[str],
        span: Range,
        bookmark: str | None,
        depth: int,
    ) -> None:
        """`doubted` are the head's blocks whose objects are ours only if they are as some commit declared them."""
        self.objects: dict[str, list[PastMatch]] = defaultdict(list)  # by identity, newest first
        self.addresses: set[str] = set()
        self.as_declared: set[str] = set()  # identities of removed objects in which some commit would change nothing
        self.evaluations: list[Evaluation] = []
        self._context, self._head, self._repository = context, head, project.repository
        self._record = project.record
        self._as_at_head: dict[str, set[str | None]] = defaultdict(set)  # by member, the commits applied or on record
        # Only an earlier commit can say which of several instances with one key had the object.
        contested = {match.instance.block for match in head.contested.values()}
        self._in_head = _except(self._signatures(head.tree, False), contested)
        self._known = set(self._in_head)  # the signatures that newer versions have answered for
        self._learn(self._signatures(head.tree, True), {*doubted, *contested, *_unrecognised(head)})
        self._heirs = dict(head.matches)
        self._unbroken = set(members(head.checkout.settings.code))
        self._later = [removals(head.tree)]
        past = read_past(project, span, bookmark, depth)
        self.diagnostics: list[Diagnostic | Finding] = list(past.diagnostics)
        self.base = next((s.tree for s in past.snapshots if s.is_base and s.tree.terraform), None)
        self._by_commit = {tree.commit: tree for tree in (head.tree, *(each.tree for each in past.snapshots))}
        self.trees = [snapshot.tree for snapshot in past.snapshots if snapshot.only is None]  # of the mainline
        self.lately = [snapshot.tree for snapshot in past.snapshots if snapshot.is_base or snapshot.is_bookmark]
        self.applied: Tree | None = head.tree if bookmark and bookmark == span.head else None
        self._walk(past.snapshots, [commit for commit in (bookmark, span.base) if commit])

    def standing(self, match: Match, *, has_our_parent: bool, is_as_declared: bool) -> Standing:
        """Of an object with no mark, which the head or an earlier commit means."""
        evidence = Evidence(has_our_parent, self._declaring(match), lambda: is_as_declared, self.is_first_run)
        standing = standing_of(evidence, self._record)
        is_vouched_for = not self._record.is_kept and is_as_declared and self._was_applied_under_keys(match)
        return "on_record" if standing == "unproven" and is_vouched_for else standing

    def predates_mark(self, match: Match) -> bool:
        """Whether it lacks our mark only because it was made under `keys`. It is judged as one that can have none."""
        rules = self._context.rules
        if not lacks_mark_of_look_up(match, rules):
            return False
        if self._was_applied_under_keys(match):
            return True
        if self._record.is_kept or not has_entry(self._head.tree, match.instance.type):
            return False
        # With no record, the head may be what was applied, until an object shows that a run has used this look-up.
        peers = (each for each in self._head.matches.values() if each.search.scope == match.search.scope)
        return match.identity in self._at_head and not any(
            each.live.owner in self._context.owners and not rules.has_mark(each.instance, KeyRule()) for each in peers
        )

    def _was_applied_under_keys(self, match: Match) -> bool:
        record = self._record
        applied = {record.applied, *record.inherited} if record.is_kept else {self.applied and self.applied.commit}
        commits = self._declaring(match) & applied - {None, *record.unproven}
        return any(has_entry(self._by_commit[commit], match.instance.type) for commit in commits)

    def was_attempted(self, match: Match) -> bool:
        return not self._declaring(match).isdisjoint(self._record.attempted)

    def is_only_attempted(self, match: Match) -> bool:
        """Whether a run that didn't finish is the first on record to declare it."""
        on_record = self._declaring(match).intersection(self._record.commits)
        finished = {self._record.applied, *self._record.inherited}
        return bool(on_record) and bool(self._record.attempted) and on_record.isdisjoint(finished)

    def _declaring(self, match: Match) -> set[str | None]:
        commits = {old.match.evaluation.tree.commit for old in self.objects.get(match.identity, ())}
        if now := self._at_head.get(match.identity):
            alike = (each for name, each in self._as_at_head.items() if is_within(now.instance.block, name))
            commits = commits.union([self._head.tree.commit], *alike)
        return commits

    @cached_property
    def _at_head(self) -> dict[str, Match]:
        return {match.identity: match for match in self._head.matches.values()}

    @cached_property
    def is_first_run(self) -> bool:
        """Whether the head has objects that would carry our mark, and none does."""
        head, context = self._head, self._context
        matches = [*head.matches.values(), *(old.match for olds in self.objects.values() for old in olds)]
        if any(match.live.owner in context.owners for match in matches):
            return False
        return any(context.rules.has_mark(head.instances[name], each.rule) for name, each in head.searches.items())

    def _walk(self, snapshots: Sequence[Snapshot], marks: list[str]) -> None:
        """`marks` start with the commit that is taken to be applied. What is no older than all of them is recent."""
        recent = True
        # A merged branch's steps come last: they may be older than what the mainline said meanwhile.
        for snapshot in sorted(snapshots, key=lambda snapshot: snapshot.only is not None):
            tree, commit = snapshot.tree, snapshot.tree.commit or ""
            on_mainline = snapshot.only is None
            reached = [recent and self._repository.is_ancestor(commit, mark) for mark in marks]
            if self.applied is None and on_mainline and all(reached[:1]):
                self.applied = tree
            if tree.resources and not tree.terraform and recent:
                message = f"The `resources` of {commit[:7]} are not Terraform's, so those that it lacks are left alone."
                self.diagnostics.append(
                    warning("native_resources", message, "Delete them first, in a commit of their own.")
                )
            try:
                loaded = self._read(snapshot, recent and on_mainline) if tree.terraform else True
            except Failure as failure:
                self.diagnostics += failure.diagnostics
                return  # an older commit may name the same objects, and not know that this one protected them
            if not loaded:
                self.applied = None if self.applied is tree else self.applied
                continue
            if on_mainline:
                self._later.append(removals(tree))
                self._unbroken &= set(members(tree.terraform.code)) if tree.terraform else set()
                recent = recent and not all(reached)

    def _read(self, snapshot: Snapshot, recent: bool) -> bool:
        tree = snapshot.tree
        assert tree.terraform
        code, is_applied = tree.terraform.code, bool(self.applied and self.applied.commit == tree.commit)
        naming, whole = self._signatures(tree, True), self._signatures(tree, False)
        # Terraform reads some attributes from nowhere but the state, so the applied values count wherever they differ.
        # A commit on record must answer for itself too, since it is the evidence for objects with no mark.
        in_full = is_applied or snapshot.on_record
        known = self._in_head if in_full else self._known
        doubtful = [name for name in whole if whole[name] not in known and (in_full or naming[name] not in known)]
        for name in whole.keys() - doubtful if in_full else ():
            self._as_at_head[name].add(tree.commit)
        doubtful = [name for name in doubtful if not self._is_forgotten(name)]
        if not doubtful:
            return True
        if (
            snapshot.only is not None
            and tree.commit not in self._record.commits
            and (unreviewed := sorted({name for name, _ in _powers(tree) - self._merged}))
        ):
            self.diagnostics.append(_unreviewed(tree, unreviewed, doubtful))
            return False
        context = self._context
        try:
            given = context.variables.as_meant(tree, [self._head.tree, *self.lately])
        except Failure as problem:
            raise Failure(_unreadable(tree, doubtful, problem, recent)) from None
        with closing(Checkout(context.toolchain, tree, given, stand_in_values(code, context.rules))) as checkout:
            evaluation = Evaluation(context, checkout, lambda instance, search: self._heir(renamed, instance, search))
            renamed: Heirs = Heirs(evaluation, partial(self.moves_since, tree))
            evaluation.state_only.look_back(is_applied or tree.commit == self._record.made)
            try:
                checkout.prepare(any_version=True)
                evaluation.run({target_for(name) for name in doubtful}, self._is_forgotten)
                self.as_declared |= self._unchanged(evaluation)
            except (Failure, ProviderError) as problem:
                if snapshot.is_bookmark or not (mistakes := checkout.mistakes()):
                    raise Failure(_unreadable(tree, doubtful, problem, recent)) from None
                message = f"Commit {(tree.commit or '')[:7]} is skipped, because no run can have applied it: "
                self.diagnostics.append(
                    warning("commit_skipped", message + mistakes[0].message, "", mistakes[0].location)
                )
                return False
        self._take(evaluation, snapshot, recent, is_applied)
        self._known |= {whole[name] for name in doubtful}
        unmarked = {match.instance.block for match in evaluation.matches.values() if not match.marked}
        self._learn({name: naming[name] for name in doubtful}, unmarked | _unrecognised(evaluation))
        return True

    def _unchanged(self, evaluation: Evaluation) -> set[str]:
        """Of the objects with no mark that the head lacks. Only Terraform knows which spellings mean the same."""
        unmarked = (match for match in evaluation.matches.values() if not match.marked)
        if not (
            left := [m for m in unmarked if m.identity not in self._at_head and m.identity not in self.as_declared]
        ):
            return set()
        targets, blocks = {match.instance.resource for match in left}, {match.instance.block for match in left}
        planned = evaluation.checkout.evaluate(evaluation.seeds, targets, probing=False, thawed=blocks)
        self._context.inputs.hide(planned.secrets)
        same = {address for address, each in planned.instances.items() if each.actions == ("no-op",)}
        return {match.identity for match in left if match.address in same}

    @cached_property
    def _merged(self) -> set[tuple[str, str]]:
        """A review sees what a branch comes to, and not what one of its commits added and the next took out."""
        return {power for tree in (self._head.tree, *self.trees) for power in _powers(tree)}

    def _learn(self, naming: Mapping[str, str], doubted: Collection[str]) -> None:
        """Where only its values say whose an object is, versions that differ in other attributes count too."""
        self._known |= _except(naming, doubted)

    def _take(self, evaluation: Evaluation, snapshot: Snapshot, recent: bool, is_applied: bool) -> None:
        later = tuple(without_inherited(self._later, snapshot.predating))
        self.addresses |= evaluation.instances.keys()
        self.evaluations.append(evaluation)
        for match in (*evaluation.matches.values(), *evaluation.spare):
            unbroken = self._is_unbroken(match.instance)
            old = PastMatch(match, later, recent, is_applied, unbroken, snapshot.applied_elsewhere)
            self.objects[match.identity].append(old)
        self._heirs |= evaluation.matches
        for refusal in evaluation.refusals.values():
            if isinstance(refusal, AmbiguousKey):
                self.diagnostics.append(replace(refusal, is_removed=True))
            elif isinstance(refusal, Diagnostic) and recent and refusal.address not in self._head.refusals:
                message = f"{refusal.message} No run can have applied that commit, so this is left alone."
                self.diagnostics.append(warning("left_alone", message, "", refusal.location, refusal.address))

    def _heir(self, renamed: Heirs, instance: Instance, search: Search) -> Match | None:
        heir = self._heirs.get(instance.address) if search.rule.is_tag_keyed and self._is_unbroken(instance) else None
        if heir is None and search.needs_address:
            heir = renamed.of(instance, self._heirs)
        return heir if heir and heir.search.scope == search.scope else None

    def moves_since(self, tree: Tree) -> list[Move]:
        """Those of the head first. The block that a skipped commit added may be gone again."""
        later = takewhile(lambda each: each.commit != tree.commit, self.trees)
        codes = [self._head.code, *(each.terraform.code for each in later if each.terraform)]
        return list(dict.fromkeys(move for code in codes for move in moves_in(code)))

    def _is_unbroken(self, instance: Instance) -> bool:
        return any(is_within(instance.block, name) for name in self._unbroken)

    def _is_forgotten(self, address: str) -> bool:
        policies = [policy for removed in self._later for _, policy in entries_for(address, about(address, removed))]
        return policies[:1] == ["forget"]

    def _signatures(self, tree: Tree, naming: bool) -> dict[str, str]:
        return tree_signatures(tree, self._context.rules if naming else None)


def tree_signatures(tree: Tree, rules: KeyRules | None) -> dict[str, str]:
    assert tree.terraform
    return signatures(tree.terraform.code, rules, " ".join(tree.owners))


def _unrecognised(evaluation: Evaluation) -> set[str]:
    """The blocks whose objects have made-up names, and may be as another version's values say."""
    return {block_of(address) for address in evaluation.lookalikes.keys() - evaluation.matches.keys()}


def _except(signatures: Mapping[str, str], blocks: Collection[str]) -> set[str]:
    return {each for name, each in signatures.items() if not any(is_within(block, name) for block in blocks)}


def _powers(tree: Tree) -> set[tuple[str, str]]:
    """With those of the root modules whose outputs it reads."""
    producers = {each.producer.tree.terraform: each.producer.tree for each in tree.resources.values() if each.producer}
    theirs = (_powers(other) for module, other in producers.items() if module)
    return set(code_run_by_planning(tree.terraform.code)).union(*theirs) if tree.terraform else set()


def members(code: Code) -> list[str]:
    """The resources, and the modules that can't be looked into without Terraform."""
    return [*code.named("resource"), *code.closed]


def signatures(code: Code, rules: KeyRules | None, given: str) -> dict[str, str]:
    """With `rules`, of only what says which objects are meant. `given` is what gitstate's own variables hold."""

    def identifying(type: str) -> frozenset[str] | None:
        if not rules or not rules.named(type):
            return None
        return frozenset(name.partition(".")[0] + end for name in rules.deciding(type) for end in ("", "_prefix"))

    identifiers = rules.identifiers if rules else ()
    own = {name: code.signature(name, identifying, identifiers) for name in members(code)}
    return {name: f"{given} {signature} {fingerprint(code, name)}" for name, signature in own.items()}


def removals(tree: Tree) -> dict[str, Removal]:
    """The project's `removed`, and Terraform's own `removed` blocks that keep their objects."""
    kept: dict[str, Removal] = {}
    for module, block in tree.terraform.code.unnamed("removed") if tree.terraform else ():
        if (block.lifecycle("destroy") or "false") != "true":
            kept[block_of(module.prefix + block.arguments.get("from", ""))] = "keep"
    return {**kept, **tree.removed}


def about(address: str, removed: Mapping[str, Removal]) -> dict[str, Removal]:
    """As in Terraform, an entry without keys covers all the instances of its block or module."""
    wider: dict[str, Removal] = {}
    for name, policy in removed.items():
        if is_within(address, name) or is_within(block_of(address), name):
            # Lifting `prevent_destroy` takes the resource's own address.
            wider[address if name == block_of(address) or policy in ("keep", "forget") else "*"] = policy
    return {**removed, **wider} | {name: policy for name, policy in removed.items() if name == address}


def is_within(address: str, other: str) -> bool:
    return address == other or address.startswith((f"{other}.", f"{other}["))


def target_for(member: str) -> str:
    """Inside a module, an address without keys would miss the instances of a call that has `for_each`."""
    return ".".join(member.split(".")[:2])


def stand_in_values(code: Code, rules: KeyRules) -> dict[str, str | None]:
    """For variables that were once required, such as a secret that is gone. None of them may say what is meant.

    One that does say it, and has a default, gets `None`: the run of that commit would have refused any other value.
    """
    variables = {name: each.block for name, each in code.named("variable").items() if not each.module.call}
    required = {name for name, block in variables.items() if "default" not in block.arguments}
    naming: set[str] = set()
    deciding: set[str] = set()
    for name, each in code.named("resource").items() if variables else ():
        naming |= code.sources(name, LOOPS | {n.partition(".")[0] for n in rules.deciding(each.type)})
        deciding |= deciding_sources(code, rules, name, f"provider.{provider_of(code, name)}")
    for name in (*code.named("provider"), *code.closed) if required else ():
        naming |= code.sources(name, None)
    values = dict.fromkeys(required - naming, "0") | dict.fromkeys(deciding & variables.keys() - required)
    return {name.removeprefix("var."): value for name, value in values.items()}


def _unreviewed(tree: Tree, unreviewed: list[str], doubtful: list[str]) -> Diagnostic:
    assert tree.terraform
    message = (
        f"Commit {(tree.commit or '')[:7]} of a merged branch is skipped, because planning it would run "
        f"{some(unreviewed)} in a form that the mainline doesn't have."
    )
    remedy = f"If it was ever applied, what it made for {some(doubtful)} may be left behind: delete that by hand."
    return warning("commit_unreviewed", message, remedy, tree.terraform.code.location(unreviewed[0]))


def _unreadable(tree: Tree, doubtful: list[str], problem: Failure | ProviderError, recent: bool) -> Diagnostic:
    first = problem.diagnostics[0] if isinstance(problem, Failure) else error("", str(problem), problem.remedy)
    message = f"What {(tree.commit or '')[:7]} declared for {some(doubtful)} can't be worked out"
    if not recent:
        message += f", so the look-back ends there: {first.message}"
        return warning("commit_unreadable", message, "", first.location)
    remedy = f"If that can't be mended, leave their old objects alone with:\n{removed_lines(doubtful, 'forget')}"
    return error(
        "commit_unreadable", f"{message}: {first.message}", f"{first.remedy}\n{remedy}".strip(), first.location
    )
