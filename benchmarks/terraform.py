"""What `gitstate tf plan` costs, in plain plans of the same code against a state file."""

from __future__ import annotations

import argparse
import gc
import os
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import configs, process
from benchmarks.__main__ import _isolate, _offline_tofu
from benchmarks.layer import Layer
from benchmarks.mix import mix
from benchmarks.tools import Floor

_PROVIDER = 'provider "aws" {'
_MARK = '\n  default_tags {\n    tags = { "gitstate:owner" = "bench/default" }\n  }'
_COMMIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "Change the mix"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.terraform", description=__doc__)
    parser.add_argument("--size", type=int, default=200, help="resources")
    size = parser.parse_args().size
    _isolate()
    gc.set_threshold(200_000, 20, 1000)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gitstate-bench-")))
        _offline_tofu(scratch, stack)
        url = stack.enter_context(closing(Layer())).url
        os.environ |= {"AWS_ENDPOINT_URL": url, "HTTP_PROXY": url, "HTTPS_PROXY": url}
        floor = Floor(scratch, size)
        floor.declare(0)
        process.run(floor.commands["apply"], floor.folder)
        (folder := scratch / "project").mkdir()
        _compare(folder, size)


def _compare(folder: Path, size: int) -> None:
    def commit(revision: int) -> None:
        (folder / "main.tf").write_text(configs.main_tf(mix(size, revision)).replace(_PROVIDER, _PROVIDER + _MARK))
        process.run(["git", "add", "main.tf", "gitstate.yaml"], folder)
        process.run(_COMMIT, folder)

    def measure(what: str, command: list[str], plain: dict[str, float] | None = None) -> dict[str, float]:
        cost = process.run(command, folder)
        figures = (
            f"{cost[name]:6.1f} {unit} ({cost[name] / (plain or cost)[name]:.2f})"
            for name, unit in (("seconds", "s"), ("cpu_seconds", "CPU s"))
        )
        print(f"{what:<44}", *figures, f" load {os.getloadavg()[0]:.1f}", flush=True)
        return cost

    tf = [sys.executable, "-m", "gitstate", "tf"]
    process.run(["git", "init", "--quiet"], folder)
    (folder / "gitstate.yaml").write_text("version: 1\nproject: bench\n")
    commit(0)
    process.run([*tf, "state", "--out", "terraform.tfstate"], folder)
    process.run(["tofu", "init"], folder)
    plain = measure("tofu plan, after `init`", ["tofu", "plan", "-input=false"])
    measure("gitstate tf plan, no change, with `init`", [*tf, "plan"], plain)
    commit(1)
    measure("gitstate tf plan, one change, with `init`", [*tf, "plan", "HEAD~1..HEAD"], plain)


if __name__ == "__main__":
    main()
