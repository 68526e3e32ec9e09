"""A command imports only what it needs."""

import subprocess
import sys

import pytest

SCRIPT = "import sys; from gitstate.cli import run; run(sys.argv[1:]); print(*sys.modules)"


@pytest.mark.parametrize("before", [[], ["-C", "."]])
def test_validate_imports_no_other_command_and_no_planner(project, before):
    project.commit(header="version: 1\nproject: shop\n")
    command = [sys.executable, "-c", SCRIPT, *before, "validate"]
    verdict, modules = subprocess.check_output(command, cwd=project.path, text=True).splitlines()
    assert "is valid" in verdict
    unneeded = ("gitstate.cli.commands.", "gitstate.plan.planner", "gitstate.apply.run", "gitstate.hosts")
    assert [name for name in modules.split() if name.startswith(unneeded)] == ["gitstate.cli.commands.validate"]
