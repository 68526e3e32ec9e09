import pytest

from gitstate.apply import run
from gitstate.apply.creation import Creation
from gitstate.changes.deletion_policy import deletion_of
from gitstate.coordination.records import Records
from gitstate.history.lookback import LookBack
from gitstate.plan.diff import ownership
from gitstate.plan.order.edges import Order
from gitstate.plan.read import lineage, standings
from gitstate.safety.siblings import Siblings
from tests.soak.machine import explore
from tests.soak.shared_world import explore_shared


@pytest.mark.slow
def test_random_histories_converge_and_harm_nothing(tmp_path):
    tally = explore(tmp_path, histories=100, random_seed=0)
    assert tally["histories"] == 100
    assert min(tally["kills"], tally["refusals"], tally["faults"] - tally["kills"]) > 10


def test_they_converge_with_changed_too(tmp_path):
    assert explore(tmp_path, histories=25, random_seed=1, narrow=True)["histories"] == 25


def test_owners_that_share_an_account_leave_each_other_alone(tmp_path):
    tally = explore_shared(tmp_path, histories=30, random_seed=0)
    assert tally["histories"] == 30
    assert min(tally["refusals"], tally["faults"], tally["make by hand"], tally["run from an old branch"]) > 5


def no_look_back(patch):
    patch.setattr(LookBack, "joined", lambda self, mainline, span, recorded: [])
    patch.setattr(LookBack, "mainline", lambda self, span, bookmark: [span.base] if span.base else [])


def deletes_in_any_order(patch):
    patch.setattr(Order, "_holding", lambda self: [])
    patch.setattr(Order, "_following_history", lambda self: [])


def deletion_ends_with_its_block(patch):
    patch.setattr(lineage, "deletion_of", lambda address, _, later, **more: deletion_of(address, "if_empty", later))


def any_object_with_the_key_is_ours(patch):
    patch.setattr(ownership, "ground_to_adopt", lambda *_: "unowned")


def creates_are_resent_blindly(patch):
    patch.setattr(Creation, "_existing", lambda self: None)
    patch.setattr(Creation, "_without_twin", lambda self, live: live)


@pytest.mark.parametrize(
    ("sabotage", "symptom"),
    [
        (no_look_back, "left behind|deleted while"),
        (deletes_in_any_order, "deleted while"),
        (deletion_ends_with_its_block, "_(keep|protect)_.* was deleted"),
        (any_object_with_the_key_is_ours, "stranger"),
        (creates_are_resent_blindly, "has 2 objects|ambiguous_key|exists"),
    ],
)
def test_a_broken_rule_is_caught(tmp_path, monkeypatch, sabotage, symptom):
    sabotage(monkeypatch)
    with pytest.raises(AssertionError, match=symptom):
        explore(tmp_path, histories=300, random_seed=0)


def what_is_equal_is_ours(patch):
    patch.setattr(standings, "standing_of", lambda evidence, _: "ours" if evidence.is_as_declared() else "anothers")


def any_branch_may_run(patch):
    patch.setattr(run, "lacked", lambda *_, **__: None)


def attempts_are_forgotten(patch):
    patch.setattr(Records, "attempt", lambda *_: None)


def what_a_sibling_declared_was_its_own(patch):
    patch.setattr(Siblings, "_had_on_record", lambda *_: True)


@pytest.mark.parametrize(
    ("sabotage", "symptom"),
    [
        (what_is_equal_is_ours, "would (delete|update) pin"),
        (any_branch_may_run, "a run of an older commit would delete"),
        (attempts_are_forgotten, "behind|its pin is refused"),
        pytest.param(what_a_sibling_declared_was_its_own, "would (delete|update) pin", marks=pytest.mark.long),
    ],
)
def test_a_broken_rule_for_sharing_is_caught(tmp_path, monkeypatch, sabotage, symptom):
    sabotage(monkeypatch)
    with pytest.raises(AssertionError, match=symptom):
        explore_shared(tmp_path, histories=300, random_seed=0)
