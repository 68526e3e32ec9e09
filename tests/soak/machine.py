"""Random histories of commits, runs and faults, over real git and the in-memory provider."""

import sys
from collections import Counter

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gitstate.apply.run import Run, RunListener, RunOptions
from gitstate.history.ranges import Range
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.sdk import Runtime
from gitstate.values.inputs import Inputs
from tests.soak.commits import RememberingRepository
from tests.soak.estate import Estate
from tests.support.memory.cloud import Cloud, Killed
from tests.support.memory.provider import MemoryProvider
from tests.support.project import Project as Clone

OWNER = "soak/default"
STEPS = 8
NUMBERS = st.integers(0, 3)  # few, so that addresses and keys come back
PICKS = st.integers(0, 59)
TYPES = st.sampled_from(["net", "box", "part", "box", "pin", "bin"])
POLICIES = st.sampled_from(["plain"] * 5 + ["keep", "protect"])
ADDITION = st.tuples(st.just("new"), TYPES, POLICIES, NUMBERS, NUMBERS, PICKS)
SEQUELS = st.sampled_from(["break", "run", "skip", "break and rerun"])
VERBS = ["remove", "add", "add", "rename", "rekey", "resize", "note", "link", "link", "reverse", "revert"]
EDITS = st.lists(st.tuples(st.sampled_from(VERBS), PICKS, PICKS, ADDITION), min_size=1, max_size=3)
HOWS = st.sampled_from(["kill_after", "fail", "lose_reply", "kill_before", "lose_request"])
FAULTS = st.tuples(HOWS, st.integers(0, 12) | st.integers(0, 2), st.sampled_from([True, True, True, False]))


class VirtualRuntime(Runtime):
    def __init__(self, cloud):
        super().__init__(parallelism=1)
        self._cloud = cloud

    def now(self):
        return self._cloud.clock

    def sleep(self, seconds):
        self._cloud.clock += seconds


class Histories(RuleBasedStateMachine):
    def __init__(self, repository, tally, merges, narrow=False):
        super().__init__()
        self.merges, self.narrow = merges, narrow
        self.repository, self.tally = repository, tally
        self.cloud = MemoryProvider.cloud = Cloud(on_delete=self.check_delete)
        self.estate, self.commits = Estate(), []
        self.bookmark = repository.git_directory / "refs/gitstate/applied" / OWNER
        self.repository.lose_refs()
        self.kept_by_request = set()

    @initialize(
        lag=st.sampled_from([0, 0.5, 8]),
        careless=st.booleans(),
        first=st.lists(ADDITION, min_size=3, max_size=7),
        then=SEQUELS,
        fault=FAULTS,
    )
    def begin(self, lag, careless, first, then, fault):
        """In a careless history nothing is kept or protected, and while there is a bookmark, runs rely on it alone."""
        self.cloud.lag, self.careless = lag, careless
        self.change_the_config(first, then, fault, 0)

    @rule(edits=EDITS, then=SEQUELS, fault=FAULTS, check=PICKS)
    def change_the_config(self, edits, then, fault, check):
        self.estate.removed = {}
        for verb, *arguments in edits:
            self.edit(verb, *arguments)
        self.commit()
        if then != "skip":
            self.run(fault if "break" in then else None)
        if then == "break and rerun":  # at once, while reads still lag
            self.run(at_once=True)
        if check % 8 == 7:
            self.converge()

    @rule(edits=EDITS, fault=FAULTS)
    def break_two_runs(self, edits, fault):
        self.change_the_config(edits, "break", fault, 0)
        self.run(fault)

    @precondition(lambda self: self.merges)
    @rule(first=EDITS, second=EDITS, then=SEQUELS, fault=FAULTS)
    def merge_a_branch(self, first, second, then, fault):
        """Of two commits, of which the first may have been run from the branch."""
        fork = len(self.commits)
        self.change_the_config(first, then, fault, 0)
        self.change_the_config(second, "skip", fault, 0)
        tip, self.commits[fork:] = self.commits[-1], []
        self.commit(tip)
        self.tally["merges"] += 1

    @rule()
    def lose_the_refs(self):
        self.repository.lose_refs()

    @rule(type=TYPES, number=NUMBERS, owner=st.sampled_from([None, "other/default", OWNER]))
    def plant_a_stranger(self, type, number, owner):
        """With a key that config may declare; or with a copy of our mark, and a key that it never does."""
        name = f"{type}_plain_{'copy' if owner == OWNER else number}"
        if type == "net":
            self.cloud.plant(
                "memory.net", {}, {"tags": {"Name": name}, "size": 0, "note": "theirs"}, owner, stranger=True
            )
        elif type in ("box", "bin") and name not in self.cloud.owners():
            self.cloud.plant(f"memory.{type}", {"name": name}, {"note": "theirs"}, owner, stranger=True)

    @rule(pick=PICKS)
    def store_data(self, pick):
        if not self.careless and (boxes := [thing for thing in self.ours() if thing.type == "memory.box"]):
            boxes[pick % len(boxes)].data = 1

    def converge(self):
        """One clean run leaves exactly the head's objects. A refusal is answered as its message suggests."""
        for _ in range(40):
            if not (result := self.run()).plan.refused:
                break
            self.answer(next(diagnostic for diagnostic in result.diagnostics if diagnostic.severity == "error"), result)
            self.commit()
        assert not result.failed, result.diagnostics
        self.check_exactly_the_head()
        self.cloud.writes.clear()
        again = self.run(full=True)
        assert not (again.failed or again.plan.changes or self.cloud.writes), "the second run did something"
        self.tally["convergence checks"] += 1

    @invariant()
    def nothing_was_breached(self):
        assert not self.cloud.breaches, self.cloud.breaches

    def teardown(self):
        if self.commits and sys.exception() is None:
            self.converge()
            self.nothing_was_breached()
            self.tally.update({"histories": 1, "commits": len(self.estate.versions), "faults": self.cloud.faults_fired})

    def edit(self, verb, *arguments):
        estate, addresses = self.estate, sorted(self.estate.items)
        if verb == "new":
            type, policy, number, key_number, pick = arguments
            parents = [address for address in addresses if estate.items[address].type != "pin"] or [None]
            policy = "plain" if self.careless or type == "pin" else policy
            return estate.add(f"{type}_{policy}", number, key_number, parents[pick % len(parents)])
        first, second, addition = arguments
        if verb == "add" or not addresses:
            return self.edit(*addition)
        if verb == "revert":
            return estate.versions and estate.revert(first)
        address = addresses[first % len(addresses)]
        item = estate.items[address]
        edges = [(user, used) for user in addresses for used in estate.items[user].uses]
        return {
            "remove": lambda: estate.remove(address),
            "rename": lambda: estate.rename(address, second % 4),
            "rekey": lambda: estate.rekey(address, second % 4),
            "resize": lambda: setattr(item, "size", 1 - item.size),
            "note": lambda: setattr(item, "note", [None, "a", "b"][second % 3]),
            "link": lambda: estate.link(address, addresses[second % len(addresses)]),
            "reverse": lambda: edges and estate.link(*edges[second % len(edges)]),
        }[verb]()

    def commit(self, *merged):
        note(f"    # commit {len(self.commits) + 1}: {self.estate.items} removed={self.estate.removed}")
        files, parents = {"gitstate.yaml": self.estate.text()}, (*self.commits[-1:], *merged)
        self.commits.append(self.repository.store_commit(files, parents, len(self.estate.versions)))

    def run(self, fault=None, at_once=False, full=False):
        cloud = self.cloud
        cloud.clock += 0 if at_once else 60
        cloud.fault, cloud.dead, self.before_run = fault, False, set(cloud.things)
        base, head = [None, *self.commits][-2:]
        lookback = 0 if self.careless and self.bookmark.exists() and not self.kept_by_request else 100
        span, changed = Range(base, head), self.narrow and not full
        request = Request(span, Inputs({}, {}), lookback=lookback, allow_mass_delete=True, changed=changed)
        project, written = Project.at(self.repository, head, None), len(cloud.writes)
        self.tally["runs"] += 1
        try:
            result = Run(project, request, RunOptions("given"), VirtualRuntime(cloud), RunListener()).result()
        except Killed:
            self.tally["kills"] += 1
            return None
        finally:
            note(f"    # run with {fault}, look-back {lookback}: {cloud.writes[written:]}")
            self.tally["writes"] += len(cloud.writes) - written
        if result.plan.refused:
            assert len(cloud.writes) == written, "a refused run wrote"
            self.tally["refusals"] += 1
        elif fault is None or cloud.fault:
            assert not result.failed, result.diagnostics
        return result

    def answer(self, refusal, result):
        address = refusal.address
        deleting = any(c.address == address and c.action == "delete" for c in result.plan.changes)
        assert self.is_justified(refusal), refusal
        if refusal.code in ("protected", "holds_data", "in_use") and deleting and address not in self.estate.removed:
            self.estate.removed[address] = "keep"
            self.kept_by_request.add(address.rpartition("_")[0])
        else:
            self.estate.rekey(address)

    def is_justified(self, refusal):
        things, family = self.cloud.things.values(), refusal.address.rpartition("_")[0]
        item = self.estate.items.get(refusal.address)
        return {
            "protected": "plain" not in family,
            "holds_data": any(thing.data and thing.name.startswith(family) for thing in things),
            "in_use": any(self.cloud.things[id].name.startswith(family) for thing in things for id in thing.needs),
            "dropped_but_stays": item and any(thing.name == item.key and thing.needs for thing in things),
            "keys_swapped": sum(other.family == family for other in self.estate.items.values()) > 1,
            "conflict": item and any(thing.name == item.key and thing.owner != OWNER for thing in things),
            "ambiguous_key": item and sum(thing.name == item.key and thing.owner != OWNER for thing in things) > 1,
        }.get(refusal.code)

    def ours(self):
        return [thing for thing in self.cloud.things.values() if thing.owner == OWNER and not thing.stranger]

    def check_delete(self, thing):
        twins = [other for other in self.ours() if other.name == thing.name]
        if thing.id not in self.before_run and len(twins) > 1:
            self.tally["duplicates withdrawn"] += 1
        elif thing.data or "plain" not in thing.name or not self.is_ours_to_delete(thing):
            self.cloud.breaches.append(f"{thing} was deleted")

    def is_ours_to_delete(self, thing):
        is_half_made = self.is_never_marked(thing) and not (thing.stranger or self.is_released(thing))
        return thing.owner == OWNER or thing.type == "memory.pin" or is_half_made

    def is_never_marked(self, thing):
        return thing.owner is None and thing.type == "memory.bin" and not thing.properties["note"]

    def is_released(self, thing):
        return "plain" not in thing.name or thing.name.rpartition("_")[0] in self.kept_by_request

    def check_exactly_the_head(self):
        things, ids = self.cloud.things, {}

        def id_of(address):
            if address not in ids:
                item = self.estate.items[address]
                parent = id_of(item.parent) if item.type in ("part", "pin") else None
                pool = things.values() if item.type == "pin" else self.ours()
                found = [thing.id for thing in pool if thing.name == item.key and thing.key.get("parent") == parent]
                assert len(found) == 1, f"{address} has {len(found)} objects"
                ids[address] = found[0]
            return ids[address]

        for address, item in self.estate.items.items():
            properties = things[id_of(address)].properties
            assert properties["note"] == (item.note or ""), address
            assert properties.get("size", item.size) == item.size, address
            assert set(properties.get("uses", [])) == set(map(id_of, item.uses)), address
            assert not (item.type == "box" and item.parent) or properties["home"] == id_of(item.parent), address
        for thing in things.values():
            assert thing.id in ids.values() or self.may_remain(thing), f"{thing} is left behind"

    def may_remain(self, thing):
        if thing.type == "memory.pin":
            return self.cloud.things[thing.key["parent"]].owner != OWNER
        return thing.stranger or (thing.owner is None and self.is_released(thing)) or self.is_never_marked(thing)


def explore(folder, histories, random_seed, merges=True, narrow=False):
    """Run that many histories, and return counts of what happened in them. `narrow` runs pass --changed."""
    Clone.init(folder)
    repository, tally = RememberingRepository(folder), Counter()
    options = settings(
        max_examples=histories,
        stateful_step_count=STEPS,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking takes many minutes, and the notes tell the story
    )
    try:
        run_state_machine_as_test(
            seed(random_seed)(lambda: Histories(repository, tally, merges, narrow)), settings=options
        )
    finally:
        repository.close()
    return tally
