"""`diff` and `plan` agree on a resource that moves between projects."""

import pytest

from tests.support.estate import commit, config, output, ship
from tests.support.memory.resources import box, lookup, net, part, queue, queues
from tests.support.resources import ref

REST = queues("x", "y")
JOBS, LOOKUP = {"jobs": queue("jobs", delay_seconds=5)}, {"jobs": lookup("queue", name="jobs")}
USER = {"user": box("user", note=ref("jobs", "url"))}
NET, NET_LOOKUP = {"net": net(note="a")}, {"net": lookup("net", tags={"Name": "shop"})}
PARTS = {"part": part("part", note="a")}
PINS = {"pin": part("pin", note="a") | {"type": "memory.pin"}}
URL = {"outputs": {"url": ref("jobs", "url")}}


def old(*parts, **top):
    return config("old", {k: v for each in (REST, *parts) for k, v in each.items()}, **top)


def new(*parts, **top):
    return config("new", {"z": queue("z")} | {k: v for each in parts for k, v in each.items()}, **top)


def reading(project):
    return {"user": box("user", note=output(project, "url"))}


MOVES = {
    "plain": ([old(JOBS), new()], [old(), new(JOBS)]),
    "to a new project": ([old(JOBS)], [old(), new(JOBS)]),
    "with an edit": ([old(JOBS), new()], [old(), new({"renamed": queue("jobs", delay_seconds=9)})]),
    "the old keeps a lookup": ([old(JOBS, USER)], [old(LOOKUP, USER), new(JOBS)]),
    "the old reads an output": ([old(JOBS, USER)], [old(reading("new")), new(JOBS, **URL)]),
    "the new had a lookup": ([old(JOBS), new(LOOKUP, USER)], [old(), new(JOBS, USER)]),
    "the new read an output": ([old(JOBS, **URL), new(reading("old"))], [old(), new(JOBS, USER)]),
    "they swap": ([old(JOBS, USER), new(LOOKUP)], [old(LOOKUP, USER), new(JOBS)]),
    "a parent leaves its part": ([old(NET, PARTS)], [old(NET_LOOKUP, PARTS), new(NET)]),
    "a part leaves its parent": ([old(NET, PARTS)], [old(NET), new(NET_LOOKUP, PARTS)]),
    "a part joins its parent": ([new(NET), old(NET_LOOKUP, PARTS)], [old(), new(NET, PARTS)]),
    "with its parts": ([old(NET, PARTS, PINS)], [old(NET_LOOKUP), new(NET, PARTS, PINS)]),
}


def shown(project, command, folder):
    result = project.run(command, "HEAD~1..HEAD", "--format", "json", folder=folder, status=None)
    changes = result.document["changes"]
    return sorted((c["action"], c["address"], c["reason"], c["diff"], c.get("owner")) for c in changes), result.codes()


@pytest.mark.parametrize("move", MOVES)
def test_a_move(project, cloud, move):
    before, after = MOVES[move]
    ship(project, *before)
    commit(project, *after)
    for folder, action in (("old", "release"), ("new", "adopt")):
        changes, errors = shown(project, "plan", folder)
        assert ({each[0] for each in changes if each[1] != "z"}, errors) == ({action}, [])
        assert shown(project, "diff", folder) == (changes, errors)


@pytest.mark.parametrize("command", ["plan", "diff"])
def test_a_lookup_takes_nothing_that_its_project_still_declares(project, cloud, command):
    ship(project, old(JOBS), new(LOOKUP))
    commit(project, old(JOBS, {"more": queue("more")}), new(JOBS))
    assert shown(project, command, "new") == ([], ["conflict"])
