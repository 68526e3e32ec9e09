"""Feeds recorded replies from real AWS to the reads of every AWS type. It opens no socket, and exits 1 on a crash."""

import argparse
import sys

from gitstate_aws import catalog
from tests.replay.recordings import BadRecording, Recordings
from tests.replay.survey import survey

_SHOWN = 2  # recordings for each finding


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.replay", description=__doc__)
    parser.add_argument("folder", help="holds placebo files and *.snapshot.json, at any depth")
    parser.add_argument("types", nargs="*", help="such as vpc or aws.vpc; by default, all")
    parser.add_argument("--verbose", action="store_true", help="name every recording, and list the excused crashes")
    options = parser.parse_intermixed_args(arguments)
    named = {name: catalog.type_named(f"aws.{name.removeprefix('aws.')}") for name in options.types}
    if unknown := [name for name, kind in named.items() if kind is None]:
        parser.error(f"there is no AWS type named {', '.join(unknown)}")
    recordings = Recordings(options.folder)
    if not recordings:
        parser.error(f"there are no recordings in {options.folder!r}")
    results = []
    for kind in named.values() or catalog.AllTypes():
        try:
            results.append(survey(kind, recordings))
        except BadRecording as error:
            parser.error(str(error))
        _show(kind, results[-1], options.verbose)
    crashes = sum(_count(each.crashes) for each in results)
    print(
        f"\n{sum(each.states.total() for each in results)} objects of {sum(bool(each.states) for each in results)}"
        f" types out of {len(results)}, and {sum(each.others for each in results)} other replies. Crashes: {crashes}."
        f" Excused: {sum(_count(each.excused) for each in results)}."
        f" Values that don't fit: {sum(_count(each.misfits) for each in results)}."
    )
    return 1 if crashes else 0


def _count(findings):
    return sum(map(len, findings.values()))


def _show(kind, result, verbose):
    states = ", ".join(
        f"{count} {state}" for state, count in sorted(result.states.items(), key=lambda e: (-e[1], e[0]))
    )
    objects = f"{result.states.total()} parsed as {result.shape} ({states})" if states else "none parsed"
    excused = f", {_count(result.excused)} excused" if result.excused else ""
    print(f"{kind.name}: {objects}, {result.others} other replies{excused}", flush=True)
    groups = {"CRASH": result.crashes, "misfit": result.misfits, "excused": result.excused if verbose else {}}
    for label, findings in groups.items():
        for what, sources in findings.items():
            print(f"  {label} ({len(sources)}) {what}")
            for source in sources[: None if verbose else _SHOWN]:
                print(f"      {source}")


if __name__ == "__main__":
    sys.exit(main())
