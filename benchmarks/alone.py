"""Measures gitstate with no cloud behind it, as whole processes, and prints the figures as JSON.

python -m benchmarks.alone [--only diff|scale|lookback] [--runs N] [--keep DIR]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.configs import gitstate_yaml
from benchmarks.mix import mix

HERE = Path(__file__).resolve().parent
HEADER = "version: 1\nproject: bench\nlock: file\nvariables:\n  team: {team}\n"
GITSTATE = [sys.executable, "-c", "from gitstate.cli import main; main()"]
LIBRARIES = "import git, jsonschema, typer, yaml"

Figures = dict[str, float]
Case = dict[str, Figures]  # by command


def resource(number: int, note: str = "first") -> str:
    """Of every ten, one stands alone, three are inside it and six point at it."""
    first = f"${{{{ resources.r{number - number % 10}.id }}}}"
    is_part = 0 < number % 10 <= 3
    return (
        f"  r{number}:\n    type: bench.{'part' if is_part else 'box'}\n    key:\n      name: name-{number}\n"
        + (f"      parent: {first}\n" if is_part else "")
        + f"    properties:\n      note: {note}\n      size: {number}\n"
        + (f"      uses: {first}\n" if number % 10 > 3 else "")
        + "      tags:\n        Team: ${{ vars.team }}\n"
    )


def repository(path: Path, commits: Iterable[dict[str, str]]) -> Path:
    """A fresh clone of a history in which each commit writes some files."""
    origin, stream = path.with_suffix(".git"), []
    for number, files in enumerate(commits):
        stream.append(f"commit refs/heads/main\ncommitter bench <bench> {1_700_000_000 + number} +0000\ndata 0\n")
        stream += [f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()]
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", origin], check=True)
    subprocess.run(["git", "-C", origin, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    subprocess.run(["git", "clone", "-q", origin.as_uri(), path], check=True)
    return path


def history(files: int) -> Iterator[dict[str, str]]:
    """10,000 commits. One in a hundred adds, changes or removes one of 1,000 resources."""
    chance, blocks = random.Random(0), {number: resource(number) for number in range(1_000)}
    header = HEADER.format(team="shop")

    def file(index: int) -> dict[str, str]:
        text = "resources:\n" + "".join(block for number, block in sorted(blocks.items()) if number % files == index)
        return {f"parts/{index}.yaml": text} if files > 1 else {"gitstate.yaml": header + text}

    yield {"gitstate.yaml": f"{header}include: parts/*.yaml\n"} | {
        k: v for i in range(files) for k, v in file(i).items()
    }
    for step in range(1, 10_000):
        if step % 100 == 99:
            number = chance.randrange(1_000)
            if number % 10 and number in blocks and chance.random() < 0.3:
                del blocks[number]
            else:
                blocks[number] = resource(number, f"step-{step}")
            yield file(number % files)
        else:
            yield {f"app/{step % 20}.txt": str(step)}


def once(command: list[str], folder: Path) -> Figures:
    """Memory is the kernel's own count, which `process.run` can't use: it starts from that of the parent."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(HERE), str(folder.parent)]),
        "BENCHMARK_OBJECTS": str(folder.with_suffix(".json")),
    }
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()[-2_000:]}")
    return {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "peak_mb": usage.ru_maxrss / 1024}


def measure(commands: dict[str, list[str]], folder: Path, runs: int) -> Case:
    """The commands take turns, so that a slow moment of the machine falls on all of them."""
    rounds = [{name: once(command, folder) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: {figure: round(statistics.median(each[name][figure] for each in rounds), 3) for figure in figures}
        for name, figures in rounds[0].items()
    }


def diff(root: Path, runs: int) -> Case:
    folder = repository(root / "diff", [{"gitstate.yaml": gitstate_yaml(mix(200))}])
    (folder / "gitstate.yaml").write_text(gitstate_yaml(mix(200, revision=1)))
    subprocess.run(["git", "-C", folder, "add", "gitstate.yaml"], check=True)
    commands = {
        "import_boto3": [sys.executable, "-c", "import boto3"],
        "libraries": [sys.executable, "-c", LIBRARIES],
        "diff_staged": [*GITSTATE, "diff", "--staged"],
    }
    return measure(commands, folder, 3 * runs)


def scale(root: Path, runs: int) -> dict[int, Case]:
    commands = {
        "apply": [*GITSTATE, "reconcile", "--yes"],
        "plan": [*GITSTATE, "plan"],
        "destroy": [*GITSTATE, "destroy", "--yes"],
    }
    found = {}
    for count in (1_000, 10_000):
        files = {"gitstate.yaml": HEADER.format(team="shop") + "include: parts/*.yaml\n"}
        for first in range(0, count, 1_000):
            files[f"parts/{first}.yaml"] = "resources:\n" + "".join(map(resource, range(first, first + 1_000)))
        found[count] = measure(commands, repository(root / f"scale-{count}", [files]), runs)
    return found


def lookback(root: Path, runs: int) -> dict[str, Case]:
    found = {}
    for name, files in (("twenty_files", 20), ("one_file", 1)):
        folder = repository(root / name, history(files))
        once([*GITSTATE, "reconcile", "--yes", "--lookback", "0"], folder)
        plans = {f"lookback_{n}": [*GITSTATE, "reconcile", "--dry-run", "--lookback", str(n)] for n in (0, 50)}
        found[name] = measure(plans, folder, runs)
    return found


def main() -> None:
    cases = {case.__name__: case for case in (diff, scale, lookback)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=cases, action="append")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the repositories, for profiling")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        (package := root / "bench-0.dist-info").mkdir(parents=True)
        (package / "METADATA").write_text("Name: bench\nVersion: 0\n")
        (package / "entry_points.txt").write_text("[gitstate.providers]\nbench = in_memory:BenchProvider\n")
        print(json.dumps({name: cases[name](root, options.runs) for name in options.only or cases}, indent=2))


if __name__ == "__main__":
    main()
