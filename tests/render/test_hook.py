"""The shipped hook's command, from the root of a repository that has several projects."""

from pathlib import Path

import yaml

from tests.render.configs import config, python, render

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())


def test_the_hook_checks_every_project_from_its_own_folder(project):
    (command,) = [hook["entry"].split()[1:] for hook in HOOKS if hook["id"] == "gitstate-render"]
    for name in "ab":
        targets = {"out": python("print(open('in').read())")}
        project.write({f"infra/{name}/gitstate.yaml": config(targets, name), f"infra/{name}/in": name})
    render(project, "--all")
    assert project.run(*command).stdout == "infra/a/out is up to date.\ninfra/b/out is up to date.\n"
    project.write({"infra/b/in": "c"})
    assert "infra/b/out" in project.run(*command, status=1).stderr
