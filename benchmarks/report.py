"""Writes the results into the page, between its two markers, and the chart beside it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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
    parts = [*_side_by_side(results, picture), *_throttled(results), *_crowded(results), *_alone(results)]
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
        rows = [
            [label, *(_cell(results, tool=tool, work=work, **where) for tool in tools), _gain(results, work, where)]
            for work, label in _WORKS.items()
        ]
        peaks = (max(run["peak_mb"] for run in results.runs(tool=tool, **where)) for tool in tools)
        rows.append(["peak memory", *(f"{peak:,} MB" for peak in peaks), ""])
        yield _table(["seconds (calls)", *map(_TOOLS.__getitem__, tools), "times faster"], rows)


def _bars(results: Results, where: dict[str, Any]) -> chart.Panel:
    return {
        label.replace("`", ""): [results.median("seconds", tool=tool, work=work, **where) for tool in chart.TOOLS]
        for work, label in _WORKS.items()
    }


def _cell(results: Results, **where: Any) -> str:
    seconds, calls = (results.median(figure, **where) for figure in ("seconds", "calls"))
    return "" if seconds is None else f"{seconds:.1f} ({calls:,.0f})"


def _gain(results: Results, work: str, where: dict[str, Any]) -> str:
    """Against whichever of OpenTofu's settings was faster."""
    ours, *theirs = (results.median("seconds", tool=t, work=work, **where) for t in ("gitstate", "tofu", "tofu-wide"))
    return f"**{min(filter(None, theirs)) / ours:.1f}**" if ours and any(theirs) else ""


def _throttled(results: Results) -> Iterator[str]:
    if runs := results.runs(condition="throttled"):
        yield f"### gitstate when each service takes only {CONDITIONS['throttled'].rate} calls a second"
        rows = [
            [_own(run["work"]), run["size"], f"{run['seconds']:.1f}", run["calls"], run["throttled"]] for run in runs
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
    if alone := results.document.get("alone"):
        diff, scale, lookback = alone["diff"], alone["scale"], alone["lookback"]
        pairs = [("`diff --staged` of 200 resources", "`import boto3`", diff["diff_staged"], diff["import_boto3"])]
        pairs += [
            (f"{work}, 10,000 resources", "1,000", big, scale["1000"][work]) for work, big in scale["10000"].items()
        ]
        pairs += [
            (f"look-back of 50, {files.replace('_', ' ')}", "`--lookback 0`", each["lookback_50"], each["lookback_0"])
            for files, each in lookback.items()
            if files != "target"
        ]
        rows = [
            [work, _cost(ours), base, _cost(other), f"{ours['seconds'] / other['seconds']:.1f}"]
            for work, base, ours, other in pairs
        ]
        yield "### gitstate alone"
        yield _table(["work", "takes", "against", "which takes", "times as long"], rows)


def _cost(figures: dict[str, float]) -> str:
    return f"{figures['seconds']:.2f} s, {figures['peak_mb']:,.0f} MB"


def _own(work: str) -> str:
    return "the same, `--changed`" if work == "narrow" else _WORKS[work]


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---", *["---:"] * (len(head) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
