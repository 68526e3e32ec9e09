"""What is said of `A...B` names only commits and lines that the user can open."""

import re

import pytest

from tests.support.memory.resources import HEADER

FILLER = "".join(f"  q{n}: {{type: memory.queue, key: {{name: q{n}}}}}\n" for n in range(8))
ADDED = "  a: {type: memory.queue, key: {name: a}}\n  b: {type: memory.queue, key: {name: b}}\n"
COMMANDS = [("diff",), ("plan",), ("diff", "--all"), ("plan", "--all")]


def config(first="", last=""):
    return {"gitstate.yaml": f"{HEADER}resources:\n{first}{FILLER}{last}"}


def diverge(project, on_main, on_branch):
    project.commit_files(config())
    project.git("checkout", "--quiet", "-b", "request")
    branch = project.commit_files(on_branch)
    project.git("checkout", "--quiet", "main")
    return project.commit_files(on_main), branch


def problem(project, *command):
    """The one error, once no format has named another commit."""
    known, results = project.git("log", "--all", "--format=%H"), {}
    for form in ("text", "markdown", "json"):
        results[form] = result = project.run(*command, "main...request", "--format", form, status=1)
        assert [
            sha for sha in re.findall(r"\b[0-9a-f]{7,40}\b", result.stdout + result.stderr) if sha not in known
        ] == []
    (found,) = [each for each in results["json"].document["diagnostics"] if each["severity"] == "error"]
    return found


def line_at(project, commit, line):
    return project.git("show", f"{commit}:gitstate.yaml").splitlines()[int(line) - 1]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_mistake_on_the_branch(project, cloud, command):
    _, branch = diverge(project, config(ADDED), config(last="  bad: {type: memory.queue}\n"))
    found = problem(project, *command)
    assert found["commit"] == branch and "bad:" in line_at(project, branch, found["line"])


def test_a_line_that_only_the_target_has(project, cloud):
    user = "  user: {type: memory.box, key: {name: u}, depends_on: [q7]}\n"
    without = {"gitstate.yaml": config()["gitstate.yaml"].replace("q7:", "renamed:")}
    main, _ = diverge(project, config(ADDED + user), without)
    found = problem(project, "diff")
    assert found["commit"] == main and "user:" in line_at(project, main, found["line"])


def test_a_second_line_in_the_message(project, cloud):
    twin = "  twin: {type: memory.queue, key: {name: b}}\n"
    main, branch = diverge(project, config(ADDED), config(last=twin))
    found = problem(project, "diff")
    assert found["commit"] == branch and "twin:" in line_at(project, branch, found["line"])
    line, commit = re.search(r"gitstate.yaml:(\d+) at (\w+)", found["message"]).groups()
    assert main.startswith(commit) and "  b:" in line_at(project, main, line)


def test_a_commit_in_the_message(project, cloud):
    _, branch = diverge(project, {"README": ""}, {"gitstate.yaml": None})
    assert problem(project, "plan")["message"] == f"Commit {branch[:7]} has no gitstate.yaml."
