"""Writes the results into the page, between its two markers, and the chart beside it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks import chart
from benchmarks.results import Results
from benchmarks.trials import CONDITIONS
from gitstate.cli.options import PARALLELISM

_START, _END = "<!-- make bench writes from here -->", "<!-- to here -->"
_TOOLS = {"tofu": "OpenTofu", "tofu-wide": f"OpenTofu, {PARALLELISM} at once", "gitstate": "gitstate", "floor": "floor"}
_WORKS = {
    "plan": "plan with no change",
    "apply": "first apply",
    "change": "one changed value",
    "narrow": "the same, `-refresh=false` or `--changed`",
    "destroy": "destroy",
}
_PLACES = {"direct": "direct", "latency": f"{CONDITIONS['latency'].delay * 1000:g} ms added to each call"}


def write(results: Results, page: Path) -> None:
    picture = page.with_suffix(".svg")
    before, _, rest = (page.read_text() if page.exists() else "").partition(_START)
    parts = list(_side_by_side(results, picture))
    parts += [part for section in (_processors, _throttled, _crowded, _alone) for part in section(results)]
    if parts:
        versions = ", ".join(" ".join(pair) for pair in results.document["versions"].items())
        parts.insert(0, f"Measured on {results.document['cores']} cores with {versions}.")
        page.write_text("\n\n".join([before + _START, *parts, _END]) + (rest.partition(_END)[2] or "\n"))


def _side_by_side(results: Results, picture: Path) -> Iterator[str]:
    sizes = sorted({run["size"] for run in results.runs()})
    places = {
        f"{size:,} resources, {label}": {"size": size, "condition": condition}
        for size in sizes
        for condition, label in _PLACES.items()
        if results.runs(size=size, condition=condition)
    }
    if not places:
        return
    picture.write_text(chart.svg({title: _bars(results, where) for title, where in places.items()}))
    yield f"![The seconds of the tables below, as bars]({picture.name})"
    for title, where in places.items():
        yield f"### {title}"
        tools = [tool for tool in _TOOLS if results.runs(tool=tool, **where)]
        rows = []
        for work, label in _WORKS.items():
            seconds = _seconds(results, work=work, **where)
            cells = (_cell(results, tool=tool, work=work, **where) for tool in tools)
            gain = _gain(seconds)
            rows.append([label, *cells, gain and gain + _spread(results, _rival(seconds), work=work, **where)])
        peaks = {tool: max(run["peak_mb"] for run in results.runs(tool=tool, **where)) for tool in tools}
        rows.append(["peak memory", *(f"{peak:,} MB" for peak in peaks.values()), _gain(peaks)])
        yield _table(["seconds (calls)", *map(_TOOLS.__getitem__, tools), "OpenTofu / gitstate"], rows)


def _bars(results: Results, where: dict[str, Any]) -> chart.Panel:
    panel = {}
    for work, label in _WORKS.items():
        seconds = _seconds(results, work=work, **where)
        panel[label.replace("`", "")] = [seconds[_rival(seconds)], seconds["gitstate"]]
    return panel


def _seconds(results: Results, **where: Any) -> dict[str, float | None]:
    return {tool: results.median("seconds", tool=tool, **where) for tool in _TOOLS}


def _cell(results: Results, **where: Any) -> str:
    seconds, calls = (results.median(figure, **where) for figure in ("seconds", "calls"))
    return "" if seconds is None else f"{seconds:.1f} ({calls:,.0f})"


def _rival(costs: Mapping[str, float | None]) -> str:
    """Whichever of OpenTofu's settings did better."""
    return min(("tofu", "tofu-wide"), key=lambda tool: costs.get(tool) or math.inf)


def _gain(costs: Mapping[str, float | None]) -> str:
    ours, theirs = costs.get("gitstate"), costs.get(_rival(costs))
    return f"**{theirs / ours:.1f}**" if ours and theirs else ""


def _spread(results: Results, rival: str, **where: Any) -> str:
    """The least and the most that one turn gave."""
    turns = zip(results.runs(tool=rival, **where), results.runs(tool="gitstate", **where), strict=False)
    gains = [theirs["seconds"] / ours["seconds"] for theirs, ours in turns]
    return f" ({min(gains):.1f} to {max(gains):.1f})" if len(gains) > 1 else ""


def _processors(results: Results) -> Iterator[str]:
    runs = results.runs(tool="gitstate", condition="direct")
    sizes = sorted({run["size"] for run in runs})
    if sizes:
        yield "### CPU seconds of gitstate's direct runs"
        figures = {"cpu_seconds": "gitstate", "emulator_cpu_seconds": "moto"}
        columns = [(size, figure) for size in sizes for figure in figures]
        rows = []
        for work in _WORKS:
            where = {"tool": "gitstate", "condition": "direct", "work": work}
            medians = (results.median(figure, size=size, **where) for size, figure in columns)
            rows.append([_own(work), *("" if each is None else f"{each:.1f}" for each in medians)])
        yield _table(["work", *(f"{size:,}: {figures[figure]}" for size, figure in columns)], rows)


def _throttled(results: Results) -> Iterator[str]:
    if runs := results.runs(condition="throttled"):
        yield f"### gitstate when each service takes only {CONDITIONS['throttled'].rate} calls a second"
        rows = [
            [_own(run["work"]), run["size"], f"{run['seconds']:.1f}", f"{run['calls']:,}", run["throttled"]]
            for run in runs
        ]
        yield _table(["work", "resources", "seconds", "calls", "of which throttled"], rows)


def _crowded(results: Results) -> Iterator[str]:
    if runs := results.runs(condition="crowded"):
        yield f"### gitstate with {runs[0]['size']} resources among other people's"
        rows = [
            [_own(work), *(_cell(results, work=work, condition=condition) for condition in ("empty", "crowded"))]
            for work in _WORKS
        ]
        yield _table(["seconds (calls)", "an empty account", f"among {results.document['others']:,} objects"], rows)


def _alone(results: Results) -> Iterator[str]:
    if not (alone := results.document.get("alone")):
        return
    diff, small = alone["diff"], alone["scale"]["1000"]
    pairs = [
        ("`diff --staged` of 200 resources", diff["diff_staged"], "`import boto3`", diff["import_boto3"]),
        ("only importing its libraries", diff["libraries"], "`import boto3`", diff["import_boto3"]),
    ]
    pairs += [(f"{work} of 10,000", big, "1,000", small[work]) for work, big in alone["scale"]["10000"].items()]
    pairs += [
        (f"look-back of 50, {files.replace('_', ' ')}", each["lookback_50"], "`--lookback 0`", each["lookback_0"])
        for files, each in alone["lookback"].items()
    ]
    rows = []
    for work, ours, base, other in pairs:
        times = ours["seconds"] / other["seconds"]
        rows.append([work, _cost(ours), base, _cost(other), f"**{times:.2f}**"])
    yield "### gitstate alone"
    yield _table(["work", "takes", "against", "which takes", "times as long"], rows)


def _cost(figures: dict[str, float]) -> str:
    return f"{figures['seconds']:.2f} s, {figures['peak_mb']:,.0f} MB"


def _own(work: str) -> str:
    return "the same, `--changed`" if work == "narrow" else _WORKS[work]


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---", *["---:"] * (len(head) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
