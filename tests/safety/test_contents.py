"""What counts as a loss: an object's own data, and the parts that neither config nor the plan accounts for."""

import pytest

from tests.support.memory import provider
from tests.support.memory.resources import queue, queues


@pytest.fixture
def parts(monkeypatch, cloud):
    """The queue `jobs` takes along the objects that this list names, and an `overflow` that no commit gave it."""
    names = []

    def of(self, live):
        if live.id != cloud.named("jobs").id:
            return {}
        overflow = live.properties.get("overflow")
        is_ours = not overflow or any(each.get("overflow") == overflow for each in live.declared)
        return {id: f"the reader {name}" for id, name in names} | ({} if is_ours else {"overflow": "an overflow"})

    monkeypatch.setattr(provider.Queue, "parts", of, raising=False)
    return names


def test_data_and_others_parts_are_named_and_what_the_plan_deletes_is_not(project, cloud, parts):
    project.apply(queues("jobs", "going", "staying"))
    parts += [(cloud.named(name).id, name) for name in ("going", "staying")]
    cloud.named("jobs").data = 2
    cloud.clear()
    (refusal,) = project.apply(queues("staying"), status=1).document["diagnostics"]
    assert refusal["message"].endswith("and holds 2 rows, the reader staying.")
    assert cloud.sent == []


def test_a_part_that_any_commit_declared_is_no_loss(project, cloud, parts):
    project.apply({"jobs": queue("jobs", overflow="first"), **queues("staying")})
    project.commit({"jobs": queue("jobs", overflow="never applied"), **queues("staying")})
    cloud.named("jobs").properties["overflow"] = "by hand"
    assert project.apply(queues("staying"), status=1).codes() == ["holds_data"]
    cloud.named("jobs").properties["overflow"] = "first"
    assert project.reconcile().changes == ["delete jobs"]
