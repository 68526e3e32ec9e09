"""What a type is told of its declarations, and how what it then decides gets into the plan."""

import json
from dataclasses import replace

import pytest

from gitstate.report.terminal import Terminal
from gitstate.sdk import UNKNOWN
from tests.support.memory.provider import Box, Pin
from tests.support.resources import ref

HEADER = "version: 1\nproject: shop\n"


def test_a_type_hears_of_the_head_the_base_and_the_look_back_but_of_no_secret(project, cloud, monkeypatch):
    heard = []
    monkeypatch.setattr(Pin, "recall", lambda _, head, past: heard.append((head, past)))
    monkeypatch.setenv("GITSTATE_SECRET_NOTE", "hush")
    for note in ("first", "second", "${{ secrets.NOTE }}"):
        pin = {"type": "memory.pin", "key": {"name": "www", "parent": ref("zone")}, "properties": {"note": note}}
        project.commit({"zone": {"type": "memory.box", "key": {"name": "zone"}}, "www": pin}, header=HEADER)
    project.plan()
    (((head,), past),) = heard
    assert (head.key, head.properties) == ({"name": "www", "parent": UNKNOWN}, {"note": UNKNOWN})
    assert [(each.properties["note"], each.distant) for each in past] == [("second", False), ("first", True)]


@pytest.fixture
def backups(project, cloud, monkeypatch):
    """A removed box, whose delete does what `backups["now"]` says as it is read. `backups["done"]` is what it did."""
    state, read, delete = {"now": False, "done": []}, Box._live, Box.delete
    project.apply({"a": {"type": "memory.box", "key": {"name": "a"}}}, header=HEADER)
    project.commit({}, header=HEADER)
    monkeypatch.setattr(Box, "_live", lambda *given: replace(read(*given), on_delete={"backup": state["now"]}))
    monkeypatch.setattr(Box, "delete", lambda *given: state["done"].append(given[1].on_delete) or delete(*given))
    return state


def test_the_plan_shows_what_a_delete_will_do_and_the_delete_does_that(project, backups, monkeypatch):
    assert project.plan().change("delete", "a")["on_delete"] == {"backup": False}
    assert "# backup: false" in project.run("plan", "HEAD~1..HEAD").stdout
    backups["now"] = True
    monkeypatch.setattr(Terminal, "planned", lambda *_: backups.update(now=False))
    project.reconcile()
    assert backups["done"] == [{"backup": True}]


def test_a_saved_plan_bounds_what_a_delete_does(project, backups, tmp_path):
    backups["now"] = True
    project.run("plan", "HEAD~1..HEAD", "--out", file := tmp_path / "saved")
    backups["now"] = False
    assert project.run("apply", file, "--yes", "--format", "json", status=1).codes() == ["not_in_saved_plan"]

    saved = json.loads(file.read_text())
    del saved["changes"][0]["on_delete"]  # as the first release saved it
    file.write_text(json.dumps(saved))
    project.run("apply", file, "--yes")
    assert backups["done"] == [{"backup": False}]


def test_outputs_tell_a_type_of_the_whole_head(project, cloud, monkeypatch):
    boxes = {name: {"type": "memory.box", "key": {"name": name}} for name in "ab"}
    project.apply(boxes, f"outputs: {{id: '{ref('a')}'}}", header=HEADER)
    heard = []
    monkeypatch.setattr(Box, "recall", lambda _, head, past: heard.extend(each.key["name"] for each in head))
    assert project.run("outputs", "id").stdout.strip() == cloud.named("a").id
    assert heard == ["a", "b"]
