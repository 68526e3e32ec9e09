"""`discover` and `orphans` scan types side by side, and say how far they are."""

import io
import os
import pty
import threading
from contextlib import suppress

import pytest

from gitstate.report import progress
from tests.support.memory.provider import Box, MemoryProvider, Pin

COMMANDS = pytest.mark.parametrize("command", ["discover", "orphans"])


@pytest.fixture(autouse=True)
def estate(project, cloud):
    project.commit()
    for name, owner in {"free": None, "stray": "shop/default"}.items():
        box = cloud.plant("memory.box", {"name": name}, {}, owner)
        cloud.plant("memory.pin", {"name": "www", "parent": box.id}, {}, None)


def hold(monkeypatch, kind, until):
    scan = kind.scan

    def held(self):
        assert type(self) is not kind or until.wait(60)
        return scan(self)

    monkeypatch.setattr(kind, "scan", held)


@COMMANDS
@pytest.mark.parametrize("last", [Box, Pin])
def test_a_slow_type_holds_up_no_other_and_is_named_in_a_log(project, monkeypatch, command, last):
    usual = project.run(command, "--parallelism", "1")
    assert "scanning" not in usual.stderr
    total, said, emit = len(MemoryProvider.types), threading.Event(), progress.emit

    def heard(lines, stream):
        emit(lines, stream)
        if lines[0].startswith(f"[{total - 1}/{total}] scanning") and lines[0].endswith(f"reading {last.name}"):
            said.set()

    hold(monkeypatch, last, said)
    monkeypatch.setattr(progress, "emit", heard)
    monkeypatch.setattr(progress, "REMIND_SECONDS", 0.01)
    slow = project.run(command)
    assert f"reading {last.name}\n" in slow.stderr
    assert slow.stdout == usual.stdout


@COMMANDS
def test_on_a_terminal_progress_moves_and_the_output_stays_clean(project, command):
    ours, theirs = pty.openpty()
    process = project.spawn(command, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    screen = io.BytesIO()
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:  # an error is how Linux ends its output
        while chunk := terminal.read(4096):
            screen.write(chunk)
    assert process.communicate()[0] == project.run(command).stdout
    total = len(MemoryProvider.types)
    assert f"[{total}/{total}] scanning: 4 found" in screen.getvalue().decode()
