"""What a type is told of its declarations, on the in-memory provider."""

from gitstate.sdk import UNKNOWN
from tests.support.memory.provider import Pin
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
