"""Measures gitstate, OpenTofu and a bare script against one moto, and writes the figures into docs/performance.md."""

from __future__ import annotations

import argparse
import gc
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib.metadata import version
from itertools import product
from pathlib import Path

from benchmarks import report
from benchmarks.layer import Layer
from benchmarks.results import Results
from benchmarks.tools import ROOT
from benchmarks.trials import CONDITIONS, TOOLS, Trials
from tests.support.terraform.tofu import Tofu

_FEW = 10
_LARGE, _TURNS_IF_LARGE = 200, 2
_INSTALL = """\
The benchmark needs OpenTofu with the AWS provider beside it, and downloads neither. Install both with

    micromamba create --prefix ~/tofu --channel conda-forge opentofu=1.11 terraform-provider-aws=6.46

and run `PATH=~/tofu/bin:$PATH make bench`. To go without them: make bench BENCH='--tools gitstate floor'"""


def main() -> None:
    options = _options()
    results = Results(options.results)
    with ExitStack() as stack:
        stack.callback(report.write, results, options.page)
        if not options.report_only:
            _measure(options, results, stack)


def _options() -> argparse.Namespace:
    conditions = [*CONDITIONS, "alone"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 1000], help=f"resources, from {_FEW} up")
    parser.add_argument("--conditions", nargs="+", choices=conditions, default=conditions)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--turns", type=int, default=3, help=f"for each tool; at most {_TURNS_IF_LARGE} above {_LARGE}")
    parser.add_argument("--others", type=int, default=5000, help="other people's objects in a crowded account")
    parser.add_argument("--results", type=Path, default=ROOT / "benchmarks/results.json", help="keeps what isn't rerun")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/performance.md", help="its chart goes beside it")
    parser.add_argument("--report-only", action="store_true", help="measure nothing, and write the page again")
    options = parser.parse_args()
    if min(*options.sizes, options.others) < _FEW:
        parser.error(f"the smallest mix has {_FEW} resources")
    return options


def _measure(options: argparse.Namespace, results: Results, stack: ExitStack) -> None:
    if sys.platform != "linux":
        raise SystemExit("The benchmark reads memory from /proc, so it needs Linux.")
    _isolate()
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gitstate-bench-")))
    gc.set_threshold(200_000, 20, 1000)  # moto's models are millions of objects, and a collection would stall a call
    setup = {name: version(name) for name in ("gitstate", "botocore", "moto")} | {"Python": platform.python_version()}
    if any(name.startswith("tofu") for name in options.tools):
        setup |= _offline_tofu(scratch, stack)
    results.set("versions", results.document.get("versions", {}) | setup)
    results.set("cores", len(os.sched_getaffinity(0)))
    layer = stack.enter_context(closing(Layer()))
    os.environ |= {"AWS_ENDPOINT_URL": layer.url, "HTTP_PROXY": layer.url, "HTTPS_PROXY": layer.url}
    trials = Trials(layer, results, scratch, options.others)
    for tool, size, condition, turn in _schedule(options.sizes, options.turns):
        if tool not in options.tools or condition not in options.conditions:
            continue
        if condition == "alone":
            alone = subprocess.check_output([sys.executable, "-m", "benchmarks.alone"], cwd=ROOT)
            results.set("alone", json.loads(alone))
            continue
        if condition == "crowded":
            results.set("others", options.others)
        trials.run(tool, size, condition, turn)


def _schedule(sizes: list[int], turns: int) -> Iterator[tuple[str, int, str, int]]:
    """The tools take turns, so that a slow spell of the machine falls on all of them."""
    yield "gitstate", sizes[0], "throttled", 1
    yield from (("gitstate", _FEW, condition, 1) for condition in ("empty", "crowded", "alone"))
    for size, condition in product(sizes, ("direct", "latency")):
        for turn in range(1, 1 + (min(turns, _TURNS_IF_LARGE) if size > _LARGE else turns)):
            yield from ((tool, size, condition, turn) for tool in TOOLS)


def _isolate() -> None:
    """Keep every process from a contributor's accounts, proxies and settings."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "TF_", "GIT_", "GITSTATE_", "OTEL_")) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    os.environ |= {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "NO_PROXY": "127.0.0.1",
    }


def _offline_tofu(scratch: Path, stack: ExitStack) -> dict[str, str]:
    """Give OpenTofu a local mirror as its only source of providers. Returns the versions."""
    program = shutil.which("tofu")
    if not program:
        raise SystemExit(_INSTALL)
    os.environ |= stack.enter_context(closing(Tofu(program, scratch))).environment
    providers = sorted(scratch.glob("mirror/*/hashicorp/aws/*"))
    if not providers:
        raise SystemExit(_INSTALL)
    about = json.loads(subprocess.check_output([program, "version", "-json"], cwd=scratch))
    return {"OpenTofu": about["terraform_version"], "its AWS provider": providers[-1].name}


if __name__ == "__main__":
    main()
