"""What gitstate.modules.json says of a commit, with no Terraform."""

import json

import pytest

from gitstate.config.terraform.pins import unpinned
from gitstate.config.terraform.versions import allows
from gitstate.diagnostics import Failure
from tests.config.terraform.reading import code_of

SOURCE = "acme/net/aws"


def pinned(project, label="net", constraint="~> 1.0", version="1.2.0", source=SOURCE):
    pins = {"format_version": 1, "modules": {"module.net": {"source": SOURCE, "version": version}}}
    call = f'module "{label}" {{\nsource = "{source}"\nversion = "{constraint}"\n}}\n'
    return code_of(project, {"main.tf": call, "gitstate.modules.json": "\ufeff" + json.dumps(pins)})


@pytest.mark.parametrize(
    ("constraint", "inside", "outside"),
    [
        ("~> 1.2", "1.10.0", "2.0.0"),
        ("~>1.2.3", "1.2.9", "1.3.0"),
        ("~> 1.2.3", "1.2.3", "1.2.2"),
        (">= 1, < 2, != 1.5.0", "1.4.0", "1.5.0"),
        (">= 1.0", "v1.0.0", "2.0.0-rc1"),
        ("1.0", "1.0.0", "1.0.1"),
    ],
)
def test_constraints(constraint, inside, outside):
    assert allows(constraint, inside) and not allows(constraint, outside)


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        ({}, []),
        ({"label": "renamed"}, []),
        ({"constraint": "3.0.0"}, []),
        ({"constraint": "~> 2.0"}, ["pin_outside_range"]),
        ({"source": "acme/other/aws"}, ["unpinned_module"]),
    ],
)
def test_a_pin_must_suit_its_call(project, change, codes):
    assert [each.code for each in unpinned(pinned(project, **change))] == codes


def test_a_new_pin_is_a_change_of_code(project):
    assert pinned(project).signature("module.net") != pinned(project, version="1.3.0").signature("module.net")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<<<<<<< ours", "not JSON"),
        ('{"format_version": 2}', "newer gitstate"),
        ('{"format_version": 1, "modules": {"module.a": {"source": "a", "commit": "main"}}}', "full `commit`"),
    ],
)
def test_a_file_that_cannot_be_read_is_no_pin(project, text, said):
    with pytest.raises(Failure) as failure:
        code_of(project, {"main.tf": "", "gitstate.modules.json": text})
    assert said in failure.value.diagnostics[0].message
