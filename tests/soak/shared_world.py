"""Random histories of an account that is shared: three owners, people who work by hand, and more than one branch.

`shop` has the environments `prod` and `pr-1`, and `depot` has one. Each may declare pins, which can carry no mark, in a
zone that is a stranger's. The checks know who really made each object, which gitstate has to work out.
"""

import copy
import json
import random
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from dataclasses import dataclass

from gitstate.apply.run import Run, RunListener, RunOptions
from gitstate.diagnostics import Failure, errors_in
from gitstate.history.ranges import Range
from gitstate.history.stores import CommitStore
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.values.inputs import Inputs
from tests.soak.commits import RememberingRepository
from tests.soak.machine import VirtualRuntime
from tests.support.memory.cloud import Cloud, Killed
from tests.support.memory.provider import MemoryProvider
from tests.support.project import Project as Clone

PROD, PREVIEW, DEPOT = OWNERS = "shop/prod", "shop/pr-1", "depot/default"
FAULTS = ["kill_after", "fail", "lose_reply", "kill_before", "fail"]
STEPS = 5


@dataclass(frozen=True)
class Commit:
    sha: str
    parent: "Commit | None"
    declared: dict  # by owner, each object's name and its note

    def files(self):
        shop = {name: [each for each in (PROD, PREVIEW) if name in self.declared[each]] for name in self.names("shop")}
        return {
            "shop": {"gitstate.yaml": self._config("shop", 'environments: {prod: {}, "pr-*": {}}\n', shop)},
            "depot": {"gitstate.yaml": self._config("depot", "", {name: [DEPOT] for name in self.declared[DEPOT]})},
        }

    def follows(self, other):
        return self is other or bool(self.parent and self.parent.follows(other))

    def names(self, project):
        return sorted({name for owner in OWNERS if owner.startswith(project) for name in self.declared[owner]})

    def _config(self, project, top, owners_by_name):
        resources = {"zone": {"type": "memory.box", "key": {"name": "zone"}, "lookup": True}}
        for name, owners in owners_by_name.items():
            kind = name.partition("_")[0]
            parent = {"parent": "${{ resources.zone.id }}"} if kind == "pin" else {}
            resources[name] = {"type": f"memory.{kind}", "key": {"name": name, **parent}}
            resources[name]["properties"] = {"note": self.declared[owners[0]][name]}
            if project == "shop" and len(owners) == 1:
                resources[name]["when"] = f"${{{{ environment == '{owners[0].partition('/')[2]}' }}}}"
        lines = "".join(f"  {address}: {json.dumps(resource)}\n" for address, resource in resources.items())
        return f"version: 1\nproject: {project}\n{top}resources:\n{lines}"


class World(RunListener):
    def __init__(self, repository, chance, tally):
        self.repository, self.chance, self.tally = repository, chance, tally
        repository.lose_refs("gitstate", "heads")
        self.cloud = MemoryProvider.cloud = Cloud(before=self.check_write)
        self.zone = self.cloud.plant("memory.box", {"name": "zone"}, {"note": ""}, "dns/default", stranger=True)
        self.story, self.tip, self.running, self.numbers = [], None, None, iter(range(1000))
        self.makers = {}  # by the object's id
        self.claims = defaultdict(set)  # the pins that each owner set out to make while nobody had them
        self.newest_run = {}  # for each owner, the newest commit of main that it ran, while its refs remember that
        self.lost_refs = False
        self.in_doubt = set()  # the owners whose record can't vouch for their pins, as a run has said
        self.commits = []
        self.commit(self.edited({owner: {} for owner in OWNERS}, 5), None)

    def play(self):
        self.run(self.chance.choice(OWNERS))
        happenings = {
            self.change: 3,
            self.amend_after_a_failure: 2,
            self.run_from_an_old_branch: 2,
            self.run_an_old_job: 1,
            self.move: 2,
            self.roll_back: 1,
            self.end_the_preview: 2,
            self.make_by_hand: 2,
            self.lose_the_refs: 1,
            self.run_with_refs_refused: 1,
        }
        for happening in self.chance.choices(list(happenings), list(happenings.values()), k=STEPS):
            self.story.append(happening.__name__)
            self.tally[happening.__name__.replace("_", " ")] += 1
            happening()
        for owner in self.chance.sample(OWNERS, len(OWNERS)):
            self.converge(owner)
        self.tally.update(histories=1, faults=self.cloud.faults_fired)

    # What happens

    def change(self):
        owner = self.chance.choice(OWNERS)
        self.commit(self.edited(self.edited(self.tip.declared, 2, owner), 1), self.tip)
        self.run(owner, fault=self.chance.random() < 0.3)
        return owner

    def amend_after_a_failure(self, owner=None):
        before, owner = self.tip, owner or self.chance.choice(OWNERS)
        self.commit(self.edited(before.declared, 3, owner), before)
        self.run(owner, fault=True)
        self.commit(self.edited(before.declared, 1), before)
        self.newest_run = {each: commit for each, commit in self.newest_run.items() if commit in self.main()}

    def run_from_an_old_branch(self):
        fork = self.chance.choice(self.main())
        self.run(self.change(), self.commit(fork.declared, fork, "feature"), is_old=True)

    def run_an_old_job(self):
        old = self.chance.choice(self.main())
        self.run(self.change(), old, is_old=True, stale="skip")

    def move(self):
        declared = copy.deepcopy(self.tip.declared)
        source, goal = self.chance.sample([PROD, DEPOT], 2)
        if boxes := sorted(name for name in declared[source] if name.startswith("box")):
            name = self.chance.choice(boxes)
            declared[goal][name] = declared[source].pop(name)
            self.commit(declared, self.tip)
            self.run(self.chance.choice([source, goal]))

    def roll_back(self):
        owner = self.chance.choice(OWNERS)
        self.commit(self.edited(self.tip.declared, 3, owner), self.tip)
        self.run(owner, fault=True, rollback=True)

    def end_the_preview(self):
        self.run(PREVIEW)
        self.run(PREVIEW, destroy=True)

    def make_by_hand(self):
        """Equal to what config says of it, now or later."""
        name = f"pin_{self.chance.randrange(3)}"
        if name not in self.cloud.owners():
            pin = self.cloud.plant("memory.pin", {"name": name, "parent": self.zone.id}, {"note": "a"})
            self.makers[pin.id] = "a person"

    def lose_the_refs(self):
        self.repository.lose_refs()
        self.lost_refs, self.newest_run = True, {}

    def run_with_refs_refused(self):
        with self.refs_refused(owner := self.chance.choice(OWNERS)):
            self.amend_after_a_failure(owner)

    @contextmanager
    def refs_refused(self, owner):
        locks = [self.repository.git_directory / f"refs/gitstate/{kind}/{owner}.lock" for kind in ("runs", "applied")]
        for lock in locks:
            lock.parent.mkdir(parents=True, exist_ok=True)
            lock.touch()
        yield
        for lock in locks:
            lock.unlink()

    # Commits and runs

    def main(self):
        commits = [self.tip]
        while commits[-1].parent:
            commits.append(commits[-1].parent)
        return commits

    def edited(self, declared, count, owner=None):
        declared, chance = copy.deepcopy(declared), self.chance
        for _ in range(count):
            who, name = owner or chance.choice(OWNERS), f"pin_{chance.randrange(3)}"
            verb = chance.choice(["box", "pin", "pin", "remove", "remove"])
            if verb == "box":
                declared[who][f"box_{next(self.numbers)}"] = "a"
            elif verb == "pin":
                note = chance.choice("aab")
                sharing = [PROD, PREVIEW] if who != DEPOT and chance.random() < 0.6 else [who]
                for each in {*sharing, *(each for each in (PROD, PREVIEW) if who != DEPOT and name in declared[each])}:
                    declared[each][name] = note
            elif declared[who]:
                del declared[who][chance.choice(sorted(declared[who]))]
        return declared

    def commit(self, declared, parent, branch="main"):
        files, parents = Commit("", parent, declared).files(), [parent.sha] if parent else []
        commit = Commit(self.repository.store_commit(files, parents, next(self.numbers), branch), parent, declared)
        self.tip = commit if branch == "main" else self.tip
        self.story.append(f"  commit {commit.sha[:7]} on {branch}, after {parent and parent.sha[:7]}: {declared}")
        self.commits.append(commit)
        self.tally["commits"] += 1
        return commit

    def run(self, owner, commit=None, *, fault=False, is_old=False, destroy=False, **options):
        """The plan, or None if the run was killed or could not start."""
        commit, cloud, (folder, environment) = commit or self.tip, self.cloud, owner.split("/")
        base = commit.sha if destroy else commit.parent and commit.parent.sha
        kind = "fail" if options.get("rollback") else self.chance.choice(FAULTS)
        cloud.fault, cloud.dead = (kind, self.chance.randrange(3), True) if fault else None, False
        self.running, self.is_old, self.is_undoing = (owner, commit), is_old, destroy or options.get("rollback")
        absent = {name for name in commit.declared[owner] if name not in cloud.owners() and not destroy}
        before, written, plan, problems, complete = set(cloud.things), len(cloud.sent), None, [], False
        self.tally["runs"] += 1
        try:
            project = Project(self.repository.at(folder), CommitStore(self.repository, commit.sha), environment)
            request = Request(
                Range(base, commit.sha),
                Inputs({}, {}),
                lookback=50,
                bounded=False,
                allow_mass_delete=True,
                destroy=destroy,
            )
            result = Run(project, request, RunOptions("given", **options), VirtualRuntime(cloud), self).result()
            plan, problems, complete = result.plan, errors_in(result.diagnostics), not result.failed
        except Failure as failure:
            problems = failure.diagnostics
        except Killed:
            self.tally["kills"] += 1
        finally:
            sent = cloud.sent[written:]
            self.story.append(f"  {owner} at {commit.sha[:7]} {options or ''}: {sent} {[p.code for p in problems]}")
        assert not cloud.breaches, cloud.breaches
        self.tally["writes"] += len(sent)
        self.makers |= dict.fromkeys(cloud.things.keys() - before, owner)
        if plan and plan.refused:
            assert not sent, "a refused run wrote"
            self.tally["refusals"] += 1
        elif sent or (complete and plan.compared):
            self.claims[owner] |= absent
            if complete:
                self.claims[owner] &= set() if destroy else commit.declared[owner].keys()
            if destroy and complete:
                self.check_left(owner)
            if destroy or options.get("rollback"):
                self.newest_run.pop(owner, None)
            elif not is_old:
                self.newest_run[owner] = commit
        self.problems = problems
        return plan

    def planned(self, plan, rolling_back=False):
        if plan.unproven and not plan.refused:
            self.in_doubt.add(self.running[0])

    # Checks

    def check_write(self, call):
        if call.verb not in ("update", "delete"):
            return
        (owner, commit), thing = self.running, self.cloud.named(call.name)
        if thing.type == "memory.pin":
            maker = self.makers.get(thing.id, owner)  # or this very run has made it
            is_its = maker == owner or thing.name in self.claims[owner] or self.was_handed(thing, owner)
            self.require(is_its, f"{owner} would {call} of {maker}")
        else:
            self.require(thing.owner == owner, f"{owner} would {call} of {thing.owner}")
        if call.verb == "delete" and self.is_old and (newest := self.newest_run.get(owner)):
            is_wanted = call.name in newest.declared[owner] and not commit.follows(newest)
            self.require(not is_wanted, f"a run of an older commit would {call}")
        if call.verb == "delete" and thing.type == "memory.box" and not (self.is_old or self.is_undoing):
            self.require(all(call.name not in each for each in commit.declared.values()), f"{call}, which has moved")

    def was_handed(self, pin, owner):
        """Another project made it, and a commit has since had it in this owner's config and not in the maker's."""
        maker = self.makers[pin.id]
        if maker not in OWNERS or maker.partition("/")[0] == owner.partition("/")[0]:
            return False
        return any(pin.name in each.declared[owner] and pin.name not in each.declared[maker] for each in self.commits)

    def require(self, holds, complaint):
        """Within a call, the executor would take a failed `assert` for a failed change."""
        self.cloud.breaches += [] if holds else [complaint]

    def is_surely_its(self, thing, owner):
        """With the refs lost, an amended commit is out of reach. A pin stays if in doubt, or if another wants it."""
        if thing.type != "memory.pin":
            return thing.owner == owner and not self.lost_refs
        others = [each for each in OWNERS if each != owner]
        was_left = any(
            thing.name in each.declared[other] and (owner == PREVIEW or thing.name not in each.declared[owner])
            for each in self.commits
            for other in others
        )
        return self.makers.get(thing.id) == owner and not (self.lost_refs or owner in self.in_doubt or was_left)

    def check_left(self, owner):
        for thing in self.cloud.things.values():
            is_wanted = any(thing.name in each for each in self.tip.declared.values())
            assert is_wanted or not self.is_surely_its(thing, owner), f"{owner} left {thing.name} behind"

    def converge(self, owner):
        """A clean run leaves what the tip declares, and nothing else of the owner's. A refused pin is given up."""
        while (plan := self.run(owner)) is None or self.problems:
            refused = {problem.address for problem in self.problems if problem.code == "conflict"}
            assert refused and all(name.startswith("pin") for name in refused), "a clean run of the tip fails"
            assert not any(self.is_surely_its(self.cloud.named(name), owner) for name in refused), "its pin is refused"
            declared = copy.deepcopy(self.tip.declared)
            declared[owner] = {name: note for name, note in declared[owner].items() if name not in refused}
            self.commit(declared, self.tip)
        marks, declared = self.cloud.owners(), self.tip.declared[owner]
        assert declared.keys() <= marks.keys(), f"{owner} lacks {declared.keys() - marks.keys()}"
        assert all(marks[name] == owner for name in declared if name.startswith("box")), marks
        self.check_left(owner)
        if plan.changes:
            assert not self.run(owner).changes, "the second run did something"
        self.tally["convergence checks"] += 1


def explore_shared(folder, histories, random_seed):
    """Run that many histories, and return counts of what happened in them."""
    Clone.init(folder)
    tally = Counter()
    with closing(RememberingRepository(folder)) as repository:
        for number in range(histories):
            world = World(repository, random.Random(f"{random_seed} {number}"), tally)
            try:
                world.play()
            except AssertionError as failure:
                failure.add_note("\n".join([f"History {number} of seed {random_seed}:", *world.story]))
                raise
    return tally
