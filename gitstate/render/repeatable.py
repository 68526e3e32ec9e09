"""Refuses output that differs on each render, with which `--check` could never pass."""

from __future__ import annotations

import re
import time
from itertools import zip_longest

from gitstate.config.problems import Problem
from gitstate.render.programs import Job, output_of

# 26 hours apart, so that even a date differs.
_ZONES = "Etc/GMT-14", "Etc/GMT+12"
_FIELD = re.compile(rb"""[\s-]*["']?([\w./-]{1,80})["']?:(?:\s|$)""")
_SOURCE = re.compile(rb"# Source: (\S+)")


def two_outputs(job: Job) -> tuple[bytes, bytes]:
    first = output_of(job, TZ=_ZONES[0])
    now = time.time()
    if re.search(rb"\d\d:\d\d:\d\d|%d\d{5}|%d[-/.]?\d\d" % (now // 100_000, time.gmtime(now).tm_year), first):
        time.sleep(1.01 - now % 1)  # it may hold the time, which has to move on to show
    return first, output_of(job, TZ=_ZONES[1])


def difference(first: bytes, second: bytes, renderer: str) -> Problem | None:
    """It quotes no value, since what is random may be a secret."""
    if first == second:
        return None
    lines = first.split(b"\n")
    pairs = enumerate(zip_longest(lines, second.split(b"\n"), fillvalue=b"\n"))
    index, one, other = next((index, one, other) for index, (one, other) in pairs if one != other)
    place = f"line {index + 1}"
    if (field := _FIELD.match(one)) and other.startswith(field[0]):
        place += f", in `{field[1].decode()}`"
    if source := next(filter(None, map(_SOURCE.match, reversed(lines[:index]))), None):
        place += f", which comes from {source[1].decode(errors='replace')}"
    if renderer == "run":
        remedy = "Take out what is random, unordered, or depends on the time or the time zone."
    else:
        remedy = (
            "The chart probably calls `randAlphaNum`, `genCA`, `uuidv4` or `now`. "
            "Set the value that gives a fixed one, names an existing Secret or turns that part off."
        )
    return Problem("output_differs", f"its output differs on each render, first at {place}.", remedy)
