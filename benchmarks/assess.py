"""The share of some real root modules that `gitstate tf assess` finds ready, and what stops the rest."""

from __future__ import annotations

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gitstate.diagnostics import Diagnostic
from gitstate.terraform.assess.assessment import Assessment, assess
from gitstate.terraform.process.plan_json import block_of

_TYPE = re.compile(r"(?:module\.[\w-]+\.)*+(\w+)\.[\w-]+")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.assess", description=__doc__)
    parser.add_argument("folder", type=Path, help="has each repository as OWNER+NAME or OWNER/NAME")
    parser.add_argument("list", type=Path, help="tab-separated, with the columns `repository`, `kind` and `roots`")
    parser.add_argument("--kind", default="live", help="the rows to take (default: %(default)s)")
    parser.add_argument("--column", default="roots", help="the one with the comma-separated folders")
    parser.add_argument("--roots", action="store_true", help="also print what stops each root")
    given = parser.parse_args()
    roots = dict(_roots(given.folder, given.list, given.kind, given.column))
    if missing := [name for name, path in roots.items() if not path.is_dir()]:
        parser.error(f"{given.folder} lacks {len(missing)} of the listed roots, such as {missing[0]}")
    if not roots:
        parser.error(f"{given.list} lists no root of the kind `{given.kind}`")
    print("\n".join(_report({name: assess(path, None) for name, path in roots.items()}, given.roots)))


def _roots(folder: Path, listed: Path, kind: str, column: str) -> Iterator[tuple[str, Path]]:
    with listed.open(encoding="utf-8-sig", newline="") as file:
        for row in (row for row in csv.DictReader(file, delimiter="\t") if row["kind"] == kind):
            name = row["repository"]
            top = folder / name if (folder / name).is_dir() else folder / name.replace("/", "+")
            yield from ((f"{name}/{root}", top / root) for root in (row[column] or "").split(",") if root)


def _report(found: Mapping[str, Assessment], each_root: bool) -> Iterator[str]:
    ready = [each for each in found.values() if each.ready]
    errors = {name: [d for d in each.diagnostics if d.severity == "error"] for name, each in found.items()}
    yield f"Ready: {len(ready)} of {len(found)} roots ({len(ready) / len(found):.0%})."
    yield f"Of those, {sum(bool(each.unseen_modules) for each in ready)} call modules that could not be seen."
    filed = sum(any(d.code == "var_files_needed" for d in each.diagnostics) for each in ready)
    yield f"{filed} need their committed .tfvars files named under `var_files`."
    yield from _table("cause", {name: {each.code for each in listed} for name, listed in errors.items()})
    details = {name: set(map(_detail, listed)) for name, listed in errors.items()}
    yield from _table("cause and type", details)
    if each_root:
        yield ""
        yield from (f"{name}: {', '.join(sorted(causes)) or 'ready'}" for name, causes in details.items())


def _detail(diagnostic: Diagnostic) -> str:
    type = _TYPE.fullmatch(block_of(diagnostic.address or ""))
    return f"{diagnostic.code} {type[1]}" if type and diagnostic.code != "unknown_provider" else diagnostic.code


def _table(heading: str, causes: Mapping[str, Iterable[str]]) -> Iterator[str]:
    roots: dict[str, list[str]] = defaultdict(list)
    for name, own in causes.items():
        for cause in own:
            roots[cause].append(name)
    yield from ("", f"| {heading} | roots that have it | roots that have only it |", "| --- | --- | --- |")
    for cause, names in sorted(roots.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        yield f"| {cause} | {len(names)} | {sum(set(causes[name]) == {cause} for name in names)} |"


if __name__ == "__main__":
    main()
