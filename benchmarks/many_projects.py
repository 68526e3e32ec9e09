"""How the commands that read every project grow with their number. Run it as `python -m benchmarks.many_projects`."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import yaml

from benchmarks import process

SHAPES = ("independent", "outputs", "chain", "lookups")
COMMITS = ("edits", "deletes", "renames")
COMMANDS = {
    "diff --all": ["diff", "--all", "HEAD~1..HEAD"],
    "validate --all": ["validate", "--all"],
    "affected": ["affected", "HEAD~1..HEAD"],
}
_QUEUES = 8


def build(folder: Path, projects: int, shape: str, commit: str) -> None:
    """Each project is added by a commit of its own, and the last commit changes all of them."""
    stream = bytearray()
    steps = [{number: _config(number, shape, None)} for number in range(projects)]
    for step in [*steps, {number: _config(number, shape, commit) for number in range(projects)}]:
        stream += b"commit refs/heads/main\ncommitter bench <bench@example.invalid> 1700000000 +0000\ndata 0\n"
        for number, config in step.items():
            text = yaml.safe_dump(config, sort_keys=False).encode()
            stream += b"M 100644 inline projects/p%d/gitstate.yaml\ndata %d\n%s\n" % (number, len(text), text)
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=folder, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=bytes(stream), check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=folder, check=True)


def _config(number: int, shape: str, commit: str | None) -> dict[str, Any]:
    def queue(name: str) -> dict[str, Any]:
        properties = {"visibility_timeout_seconds": 60 if commit == "edits" else 30}
        return {"type": "aws.sqs_queue", "key": {"name": f"p{number}-{name}"}, "properties": properties}

    resources = {f"q{index}": queue(f"q{index}") for index in range(_QUEUES - (commit == "deletes"))}
    if commit == "renames":
        resources["q1"] = queue("renamed")
    resources["data"] = queue("data") | {"deletion": "protect"}
    value = "none"
    if number and shape in ("outputs", "chain"):
        value = f"${{{{ projects.p{0 if shape == 'outputs' else number - 1}.arn }}}}"
    elif number and shape == "lookups":
        resources["theirs"] = {"type": "aws.sqs_queue", "key": {"name": f"p{number // 2}-q0"}, "lookup": True}
        value = "${{ resources.theirs.arn }}"
    setting = {"type": "String", "value": value}
    resources["setting"] = {"type": "aws.ssm_parameter", "key": {"name": f"/p{number}/uses"}, "properties": setting}
    top = {"version": 1, "project": f"p{number}", "providers": {"aws": {"region": "us-east-1"}}}
    return top | {"resources": resources, "outputs": {"arn": "${{ resources.q0.arn }}"}}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.many_projects", description=__doc__)
    parser.add_argument("--sizes", nargs=2, type=int, default=[20, 200])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--commits", nargs="+", choices=COMMITS, default=COMMITS)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    print(f"| projects | last commit | {' | '.join(f'`{name}`' for name in COMMANDS)} |")
    print(f"| --- | --- |{' ---: |' * len(COMMANDS)}")
    for shape, commit in ((shape, commit) for shape in options.shapes for commit in options.commits):
        with tempfile.TemporaryDirectory(prefix="gitstate-bench-") as scratch:
            folders = [Path(scratch, str(size)) for size in options.sizes]
            for folder, size in zip(folders, options.sizes, strict=True):
                build(folder, size, shape, commit)
            cells = [_cell(arguments, folders, options.turns) for arguments in COMMANDS.values()]
        print(f"| {shape} | {commit} | {' | '.join(cells)} |", flush=True)


def _cell(arguments: list[str], folders: list[Path], turns: int) -> str:
    command = [sys.executable, "-m", "gitstate", *arguments]
    seconds = [[process.run(command, folder)["cpu_seconds"] for folder in folders] for _ in range(turns)]
    small, large = map(median, zip(*seconds, strict=True))
    return f"{small:.1f} s, {large:.1f} s (**{large / small:.1f}**)"


if __name__ == "__main__":
    main()
