"""Random names and times keep their values with no state."""

import json

import pytest

from gitstate.terraform.rebuild.state_only.adoption import pins_from
from tests.terraform import estate
from tests.terraform.estate import apply, names, plan, problems, resource
from tests.terraform.state_only.roots import VALUES, code_of, commit, errors, follow, moved

NAMES = [
    resource("random_id", "a", "byte_length = 4", 'prefix = "p-"'),
    resource("random_pet", "a", "count = 2"),
    resource("random_string", "a", "length = 8", "special = false", "min_numeric = 2"),
    resource("random_integer", "a", "min = 1", "max = 50000"),
    resource("random_uuid", "a"),
    resource("random_shuffle", "a", 'input = ["x", "y", "z"]', "result_count = 2"),
]
TIMES = [
    resource("time_static", "a"),
    resource("time_offset", "a", "offset_months = 1", 'base_rfc3339 = "2024-01-31T10:00:00Z"'),
    resource("time_rotating", "a", "rotation_years = 50"),
]


def instances(path):
    return {
        f"{each['type']}.{each['name']}" + (f"[{one['index_key']}]" if "index_key" in one else ""): one["attributes"]
        for each in json.loads(path.read_text())["resources"]
        for one in each["instances"]
    }


def rebuilt(project, folder):
    project.run("tf", "state", "--out", path := folder / "rebuilt.tfstate")
    return instances(path)


@pytest.mark.long
def test_pins_give_back_the_very_state_that_they_came_from(project, tofu, tmp_path_factory):
    blocks = [*NAMES, *TIMES, resource("null_resource", "a", "triggers = { v = 1 }")]
    (folder := tmp_path_factory.mktemp("plain")).joinpath("main.tf").write_text("\n".join(blocks))
    tofu.run(folder, "init")
    tofu.run(folder, "apply", "-auto-approve")
    state = instances(folder / "terraform.tfstate")
    recorded = [(address, address.partition(".")[0], values) for address, values in state.items()]
    text, refusals = pins_from(code_of(project, *blocks), "default", recorded)
    project.commit_files({VALUES: ("\ufeff" + text.replace("\n", "\r\n")).encode()})
    assert (refusals, plan(project).changes) == ([], [])
    assert rebuilt(project, folder) | {"null_resource.a": None} == state | {"null_resource.a": None}


def test_a_name_keeps_its_value_or_the_run_gives_the_line_that_pins_it(project, tofu):
    def pet(name, *lines):
        return resource("random_pet", name, *lines)

    commit(project, pet("a"))
    assert apply(project).change("create", "random_pet.a")["diff"]["id"]["after"] == "tanune-zulupe"
    commit(project, pet("b"), moved("random_pet.a", "random_pet.b"))
    assert apply(project).changes == []
    commit(project, pet("b"))
    refused = apply(project, status=1)
    assert problems(refused) == [("value_would_change", "random_pet.b")]
    follow(project, refused)
    assert apply(project).changes == []
    commit(project, pet("b", "keepers = { v = 2 }"))
    assert apply(project).changes == ["replace random_pet.b"]


@pytest.mark.long
def test_takes_over_keeps_a_name_and_its_removal_asks_for_a_pin(project, tofu):
    commit(project, *NAMES[:1])
    apply(project)
    commit(project, *NAMES[:1], name="store", top="takes_over: [shop/default]")
    assert apply(project).changes == []
    commit(project, *NAMES[:1], name="store")
    follow(project, apply(project, status=1))
    assert apply(project).changes == []


@pytest.mark.long
def test_a_new_value_triggers_a_replace_and_a_time_needs_a_pin(project, tofu):
    def version(number):
        user = resource("terraform_data", "user", "lifecycle {\nreplace_triggered_by = [random_id.a]\n}")
        commit(project, resource("random_id", "a", "byte_length = 2", f"keepers = {{ v = {number} }}"), user, *TIMES)

    version(1)
    refused = apply(project, status=1)
    assert problems(refused) == [
        ("value_unpinned", "time_rotating.a"),
        ("value_unpinned", "time_static.a"),
    ]
    follow(project, refused)
    apply(project)
    version(2)
    assert sorted(apply(project).changes) == ["replace random_id.a", "replace terraform_data.user"]


@pytest.mark.long
def test_an_object_follows_its_name_and_outlives_a_rename_long_ago(project, warm, aws):
    def version(label, keeper):
        named = resource("aws_sns_topic", "t", name=f"news-${{random_id.{label}.hex}}")
        estate.commit(project, resource("random_id", label, "byte_length = 4", f"keepers = {{ v = {keeper} }}") + named)

    version("a", 1)
    apply(project)
    (first,) = names(aws)
    version("a", 2)
    assert sorted(apply(project).changes) == ["replace aws_sns_topic.t", "replace random_id.a"]
    (second,) = names(aws)
    assert second != first
    version("b", 2)
    for _ in range(2):
        project.commit_files({})
    for ref in project.git("for-each-ref", "--format=%(refname)", "refs/gitstate").split():
        project.git("update-ref", "-d", ref)
    (refusal,) = errors(apply(project, status=1))
    assert (refusal["code"], second[-8:] in refusal["remedy"], names(aws)) == ("value_would_change", True, [second])
