"""The AWS provider's id templates, as far as the emulators serve them. The types page calls these proven."""

import re
from pathlib import Path

import pytest

from gitstate_aws.terraform.templates import TEMPLATES
from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, apply, plan, problems

FOLDER = Path(__file__).with_name("template_roots")


@pytest.mark.long
@pytest.mark.parametrize("root", ["moto", "ministack"])
def test_a_root_is_created_found_again_and_destroyed(root, project, warm, request, tmp_path):
    if root == "ministack":
        request.getfixturevalue("ministack")
    code = {path.name: path.read_text() for path in (FOLDER / root).glob("*.tf")}
    files = {"gitstate.yaml": CONFIG, "providers.tf": provider_block(None, "max_retries = 3")}
    project.commit_files(code | files)
    types = set(re.findall(r'(?m)^resource "(\w+)"', "".join(code.values()))) & TEMPLATES.keys()

    def types_in(result, action):
        return {each.split()[1].partition(".")[0] for each in result.changes if each.startswith(action)} & types

    made = apply(project, "--parallelism", "30")
    again = plan(project.clone(tmp_path / "clone"))
    project.commit_files({"gitstate.yaml": CONFIG + "deletion: force\n"})
    gone = project.run("tf", "destroy", "--yes", "--format", "json", "--parallelism", "30")
    assert types_in(made, ("create", "update")) == types  # a setting that is always there is updated
    assert (again.changes, problems(again, "warning")) == ([], [])
    staying = {name for name in types if TEMPLATES[name].stays or TEMPLATES[name].blank == {}}
    assert types_in(gone, "delete") == types - staying
