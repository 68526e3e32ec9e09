"""A type whose API does the comparing, and whose writes take a while to have effect."""

from dataclasses import replace

import pytest

from gitstate.sdk import Preview, ProviderError, State
from tests.support.memory.provider import Box

HEADER = "version: 1\nproject: shop\n"


def box(name, note, **more):
    return {"type": "memory.box", "key": {"name": name}, "properties": {"note": note}, **more}


@pytest.fixture
def dry_runs(monkeypatch):
    """Notes are the same in any case, one with `!` needs a new box, and one with `?` a box that is yet to come."""

    def preview(self, live, desired, pending):
        note = desired.properties["note"]
        if "?" in note and not pending:
            raise ProviderError("no such box", "Make it.")
        if live is None or live.properties["note"].lower() == note.lower():
            return Preview()
        return Preview({"note": note}, forcing=["note"] if "!" in note else [])

    monkeypatch.setattr(Box, "preview", preview)


def test_the_api_decides_what_differs_what_replaces_and_what_is_refused(project, cloud, dry_runs):
    cloud.plant("memory.box", {"name": "a"}, {"note": "same"}, "shop/default")
    cloud.plant("memory.box", {"name": "b"}, {"note": "old"}, "shop/default")
    resources = {"a": box("a", "SAME"), "b": box("b", "new!"), "c": box("c", "b?", depends_on="b")}
    project.commit(resources, header=HEADER)
    assert project.plan().changes == ["replace b", "create c"]

    refused = project.apply(resources | {"c": box("c", "b?")}, header=HEADER, status=1)
    assert (refused.codes(), cloud.writes) == (["rejected"], [])


def test_an_unsettled_object_is_waited_for_after_a_write_and_never_before_one(project, cloud, monkeypatch):
    settled = Box._live

    def live(self, thing):
        stuck = {"state": State.UNSETTLED, "progress": "0 of 1"} if thing.properties.get("note") == "stuck" else {}
        return replace(settled(self, thing), **stuck)

    monkeypatch.setattr(Box, "_live", live)
    monkeypatch.setattr(Box, "settles", True)
    stuck = {name: box(name, "stuck", timeout="1s") for name in "ab"}
    failed = project.apply(stuck, header=HEADER, status=1)
    assert "to be ready (0 of 1)" in failed.document["diagnostics"][0]["message"]
    assert project.plan().codes("warning") == ["not_ready"] * 2
    assert project.apply({"a": box("a", "fixed")}, header=HEADER).changes == ["update a", "delete b"]
