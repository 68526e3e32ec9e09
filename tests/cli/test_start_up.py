"""A command imports only what it needs."""

import subprocess
import sys

import pytest

from gitstate_aws import AwsProvider
from tests.support.resources import queue

SCRIPT = "import sys; from gitstate.cli import run; run(sys.argv[1:]); print(*sys.modules)"


@pytest.mark.parametrize("before", [[], ["-C", "."]])
def test_validate_imports_no_other_command_and_no_planner(project, before):
    project.commit(header="version: 1\nproject: shop\n")
    command = [sys.executable, "-c", SCRIPT, *before, "validate"]
    verdict, modules = subprocess.check_output(command, cwd=project.path, text=True).splitlines()
    assert "is valid" in verdict
    unneeded = ("gitstate.cli.commands.", "gitstate.plan.planner", "gitstate.apply.run", "gitstate.hosts")
    assert [name for name in modules.split() if name.startswith(unneeded)] == ["gitstate.cli.commands.validate"]


def aws_types_imported(project, *arguments):
    script = SCRIPT.replace("run(sys.argv[1:])", "assert run(sys.argv[1:]) == 0")
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=project.path, text=True)
    modules = printed.splitlines()[-1].split()
    assert "gitstate_aws.terraform.table" not in modules
    assert ("botocore" in modules) == (arguments[0] not in ("validate", "diff", "log"))
    return {kind.name for kind in AwsProvider.types if kind.__module__ in modules}


@pytest.mark.slow
def test_a_small_project_imports_only_the_types_that_it_names(project, aws):
    project.apply({"old": queue("old"), "kept": queue("kept")})
    pinned = 'version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1, account_id: "123456789012"}\n'
    project.commit({"kept": queue("kept", delay_seconds=5), "new": queue("new")}, header=pinned)
    for command in (["validate"], ["diff", "HEAD~1..HEAD"], ["plan"], ["reconcile", "--yes"], ["drift"]):
        assert aws_types_imported(project, *command) == {"aws.sqs_queue"}, command


@pytest.mark.slow
def test_init_imports_only_what_its_example_needs(project, aws):
    imported = aws_types_imported(project, "init", "--provider", "aws", "--set", "region=us-east-1")
    assert imported <= {"aws.sns_topic", "aws.sns_topic_subscription"}
