"""One way to write a length of time, for config, options and environment variables."""

import pytest

from gitstate.config.durations import parse_duration

HEADER = "version: 1\nproject: shop\nproviders: {memory: {}}\n"
WITH_UNITS = {"90s": 90, "20m": 1200, "1h30m": 5400, "1h1m1s": 3661, "0.25s": 0.25}
BARE = {"90": 90, "0.5": 0.5, "1m30": 90}
NEITHER = ["s", "1d", "1.5m", "30m1h", "-1s", "1 s", "1e3", "9999999h"]

pytestmark = pytest.mark.usefixtures("cloud")


def test_the_seconds():
    assert {text: parse_duration(text) for text in WITH_UNITS | BARE} == WITH_UNITS | BARE


def test_an_option_and_a_variable_need_no_units(project, monkeypatch):
    project.commit(header=HEADER)
    for text in [*WITH_UNITS, *BARE, "0"]:
        monkeypatch.setenv("GITSTATE_LAG_SECONDS", text)
        assert project.plan(f"--lock-timeout={text}").codes() == []
    for text in [*NEITHER, ""]:
        assert project.plan(f"--lock-timeout={text}", status=1).codes() == ["usage"]


def test_a_timeout_needs_units_and_is_more_than_zero(project):
    refused = [*BARE, *NEITHER, "0s"]
    texts = [*WITH_UNITS, *refused]
    boxes = {f"b{n}": {"type": "memory.box", "key": {"name": f"b{n}"}, "timeout": text} for n, text in enumerate(texts)}
    project.commit(boxes, header=HEADER)
    problems = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    assert sorted(texts[int(problem["address"][1:])] for problem in problems) == sorted(refused)
