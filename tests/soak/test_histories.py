import pytest

from gitstate.apply.creation import Creation
from gitstate.changes.deletion_policy import deletion_of
from gitstate.history.lookback import LookBack
from gitstate.plan.diff import ownership
from gitstate.plan.order.edges import Order
from gitstate.plan.read import lineage
from tests.soak.machine import explore


def test_random_histories_converge_and_harm_nothing(tmp_path):
    tally = explore(tmp_path, histories=100, random_seed=0)
    assert tally["histories"] == 100
    assert min(tally["kills"], tally["refusals"], tally["faults"] - tally["kills"]) > 10


def test_they_converge_with_changed_too(tmp_path):
    assert explore(tmp_path, histories=25, random_seed=1, narrow=True)["histories"] == 25


def no_look_back(patch):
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
