"""Runs a command as a whole process, and measures it with its children. Memory comes from Linux's /proc."""

from __future__ import annotations

import re
import resource
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

_SAMPLE_SECONDS = 0.1


def run(command: Sequence[str], folder: Path) -> dict[str, float]:
    done, peaks = threading.Event(), [0]

    def watch(pid: int) -> None:
        while not done.wait(_SAMPLE_SECONDS):
            sizes = list(_sizes(pid))
            peaks.append(max([sum(now for now, _ in sizes), *(most for _, most in sizes)]))

    cpu, own_cpu, start = _children_cpu(), time.process_time(), time.perf_counter()
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        threading.Thread(target=watch, args=(process.pid,), daemon=True).start()
        output, _ = process.communicate()
    seconds = time.perf_counter() - start
    done.set()
    if process.returncode:
        raise SystemExit(f"{output[-3000:]}\n`{' '.join(command)}` ended with status {process.returncode}")
    return {
        "seconds": round(seconds, 3),
        "cpu_seconds": round(_children_cpu() - cpu, 3),
        "emulator_cpu_seconds": round(time.process_time() - own_cpu, 3),
        "peak_mb": round(max(peaks) / 1024),
    }


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _sizes(pid: int) -> Iterator[tuple[int, int]]:
    """Resident kilobytes, now and at most so far, of a process and each descendant."""
    with suppress(OSError, KeyError):  # it has just ended
        status = dict(re.findall(r"(Vm\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
        yield int(status["VmRSS"]), int(status["VmHWM"])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                # Until a new child starts its own program, it reports its parent's memory.
                if Path(f"/proc/{child}/exe").readlink() != Path(f"/proc/{pid}/exe").readlink():
                    yield from _sizes(int(child))
