"""A change is done when its object works."""

from dataclasses import replace

import pytest

from gitstate.sdk import State
from tests.support.memory.provider import Box
from tests.support.memory.resources import box, queue
from tests.support.resources import expression, ref

RECORD_OR_NONE = pytest.mark.parametrize("top", ["", "lock: none"])


@pytest.fixture(params=[State.UNSETTLED, State.BUSY])
def ill(request, cloud, monkeypatch):
    """The notes with which a box isn't ready."""
    notes, ready = {"broken"}, Box._live

    def live(self, thing):
        return replace(ready(self, thing), state=request.param if thing.properties["note"] in notes else State.READY)

    monkeypatch.setattr(Box, "_live", live)
    monkeypatch.setattr(Box, "settles", True)
    return notes


def web(note):
    return box("web", note=note, timeout="1s")


@RECORD_OR_NONE
def test_a_retry_waits_again_and_holds_back_what_follows(project, cloud, ill, top):
    project.apply({"web": web("fine"), "old": queue("old"), "other": queue("other")}, top)
    resources = {"web": web("broken"), "after": queue("after", depends_on="web"), "other": queue("other")}
    project.apply(resources, top, status=1)
    cloud.clear()
    assert "waiting for" in project.reconcile("--changed", status=1).stdout
    project.apply(resources | {"unrelated": queue("unrelated")}, top, status=1)
    assert cloud.writes == ["create unrelated"]

    ill.clear()
    assert project.reconcile().changes == ["create after", "delete old"]


@RECORD_OR_NONE
def test_an_unrelated_commit_does_not_wait_for_what_fell_ill(project, cloud, ill, top):
    project.apply({"web": web("fine"), "old": queue("old"), "other": queue("other")}, top)
    ill.add("fine")
    resources = {"web": web("fine"), "after": queue("after", depends_on="web"), "other": queue("other")}
    cloud.fail("create", "after", times=1)
    project.apply(resources, top, status=1)
    assert project.reconcile().changes == ["create after", "delete old"]


@RECORD_OR_NONE
def test_a_retry_waits_for_what_a_parameter_changed(project, ill, top):
    project.commit({"web": web(expression("parameters.image"))}, f"{top}\nparameters: [image]")
    project.reconcile("--set", "image=fine")
    for _ in range(2):
        project.reconcile("--set", "image=broken", status=1)


@RECORD_OR_NONE
def test_a_retry_waits_for_what_took_a_new_value_from_another(project, ill, top):
    project.apply({"source": queue("fine"), "web": web(ref("source", "name")), "other": queue("other")}, top)
    project.apply(
        {"source": queue("broken"), "web": web(ref("source", "name")), "other": queue("other")}, top, status=1
    )
    assert project.reconcile(status=1).document["changes"][0]["status"] == "skipped"
