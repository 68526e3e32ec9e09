"""Takes real root modules through their life on moto, and prints the steps that each passes."""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.__main__ import _isolate
from benchmarks.real_roots import emulation  # noqa: F401
from benchmarks.real_roots.life import Fault, Life
from benchmarks.real_roots.roots import ROOTS, Root
from tests.support.aws.bench import Aws
from tests.support.terraform.tofu import Tofu

# Each list starts from an empty account.
_LIVES = [
    ["plain_apply", "adopt", "fresh_clone", "drift", "rename", "removal", "teardown"],
    ["kill", "empty_account"],
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_roots", description=__doc__)
    parser.add_argument("fetched", type=Path, help="a folder with each repository as OWNER+NAME")
    parser.add_argument("roots", nargs="*", metavar="ROOT", help=f"some of: {' '.join(root.name for root in ROOTS)}")
    parser.add_argument("--plugins", type=Path, help="more providers, as HOST/NAMESPACE/NAME/VERSION/PLATFORM")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which stays")
    options = parser.parse_args()
    if not (program := shutil.which("tofu")):
        raise SystemExit("There is no program named tofu.")
    _isolate()
    os.environ["MOTO_IAM_LOAD_MANAGED_POLICIES"] = "true"
    with ExitStack() as stack:
        scratch = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gitstate-roots-")))
        scratch.mkdir(exist_ok=True)
        aws, tofu = stack.enter_context(closing(Aws())), stack.enter_context(closing(Tofu(program, scratch)))
        for version in options.plugins.resolve().glob("*/*/*/*") if options.plugins else ():
            if not (copy := scratch.joinpath("mirror/registry.opentofu.org", *version.parts[-3:])).exists():
                shutil.copytree(version, copy, copy_function=os.symlink)
        os.environ |= tofu.environment | {"AWS_ENDPOINT_URL": aws.url}
        chosen = [root for root in ROOTS if root.name in options.roots or not options.roots]
        passed = [not list(_faults(root, options.fetched, scratch / root.name, aws, tofu)) for root in chosen]
    print(f"{sum(passed)} of {len(passed)} roots pass every step.")
    sys.exit(not all(passed))


def _faults(root: Root, fetched: Path, scratch: Path, aws: Aws, tofu: Tofu) -> Iterator[str]:
    life = Life(root, fetched / root.repository.replace("/", "+"), scratch, aws)
    for steps in _LIVES:
        aws.reset()
        tofu.prepare(aws)
        for step in steps:
            start = _cpu_seconds()
            try:
                said = f"passed {getattr(life, step)() or ''}"
            except Fault as fault:
                said = "\n    ".join(f"FAILED: {fault}".splitlines() + aws.crashes[:1])
            if tofu.strays:
                raise SystemExit(f"{root.name} asked for another host, and was refused: {tofu.strays}")
            print(f"{root.name:<16} {step:<14} {_cpu_seconds() - start:4.0f} CPU s  {said}", flush=True)
            if said.startswith("FAILED"):
                yield step
                if step == "plain_apply":
                    return
                if step in ("adopt", "kill"):
                    break


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


if __name__ == "__main__":
    main()
