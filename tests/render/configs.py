"""Configs with a `render` section, and ways to run the command."""

import json
import sys

QUEUES = """\
    import json, pathlib
    names = pathlib.Path("infra/names.txt").read_text(encoding="utf-8-sig").split()
    print(json.dumps({"resources": {n: {"type": "memory.queue", "key": {"name": n}} for n in names}}, indent=1))
    """
TARGET = "rendered/queues.yaml"
RECIPE = {"run": [sys.executable, "infra/queues.py"], "inputs": ["infra/*"]}


def config(targets, project="shop", **more):
    return json.dumps({"version": 1, "project": project, "render": targets, **more}, indent=1)


def python(code, **more):
    return {"run": [sys.executable, "-c", code], **more}


def printing(text, **more):
    return python(f"import sys; sys.stdout.buffer.write({text.encode()!r})", **more)


def queue_files(names="orders mail", **more):
    return {
        "gitstate.yaml": config({TARGET: RECIPE}, include="rendered/*.yaml", **more),
        "infra/queues.py": QUEUES,
        "infra/names.txt": f"{names}\n",
    }


def render(project, *options, **how):
    return project.run("render", *options, "--format", "json", **how)


def statuses(result):
    return {each["target"]: each["status"] for each in result.document["targets"]}


def refusal(project, targets, files=None):
    """What `render` says of some recipes, which must leave the working tree as it was."""
    project.commit_files({"gitstate.yaml": config(targets), **(files or {})})
    result = render(project, status=1)
    assert project.git("status", "--porcelain") == ""
    return result


def problems(project, *options, **how):
    return project.run("validate", *options, "--format", "json", status=None, **how).codes()


def text(project, path):
    return (project.path / path).read_text(encoding="utf-8")
