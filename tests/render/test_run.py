"""The `run` renderer, and all that the renderers share."""

import json
from pathlib import Path

import pytest

from tests.render.configs import (
    TARGET,
    config,
    printing,
    problems,
    python,
    queue_files,
    refusal,
    render,
    statuses,
    text,
)

SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "hunter2"}}
RESOURCE = {"type": "kubernetes.object", "key": {"api_version": "v1", "kind": "Secret", "name": "db"}}


def copying(path, **more):
    return python(f"print(open({path!r}).read().strip() + '+')", **more)


def test_a_target_is_exactly_what_was_printed(project):
    outputs = {"policy": "${{ file('policy.json') }}"}
    project.write({"gitstate.yaml": config({"policy.json": printing('{"é": 1}')}, outputs=outputs)})
    assert project.run("render").stdout == "Rendered policy.json.\n"
    assert text(project, "policy.json") == '{"é": 1}' and problems(project) == []
    assert project.run("render").stdout == "policy.json is up to date.\n"


def test_it_works_while_the_rest_of_the_config_does_not_load(project):
    project.write(queue_files(resources={"a": {"type": "nonsense"}}) | {"rendered/broken.yaml": "["})
    assert statuses(render(project)) == {TARGET: "written"}


@pytest.mark.parametrize(
    ("script", "code", "words"),
    [
        ("print('half'); raise SystemExit('no names')", "renderer_failed", "status 1.\nno names"),
        ("print()", "empty_output", "printed nothing"),
        ("import uuid; print('a: 1\\nid:', uuid.uuid4())", "output_differs", "line 2, in `id`"),
        ("import time; print(int(time.time()))", "output_differs", "line 1"),
        ("import datetime; print(datetime.date.today())", "output_differs", "line 1"),
        ("while True: print('y' * 1_000_000)", "limit", "50,000,000"),
    ],
)
def test_a_refused_render_leaves_the_old_output(project, script, code, words):
    project.write(queue_files())
    render(project)
    project.commit_files({"infra/queues.py": script})
    (problem,) = render(project, status=1).document["diagnostics"]
    assert problem["code"] == code and words in problem["message"] and TARGET in problem["message"]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "output",
    [
        json.dumps(SECRET, indent="\t") + json.dumps({"kind": "ConfigMap", "data": {"a": "😀"}}),
        json.dumps({"kind": "List", "items": [SECRET]}),
        "a: 1\n---\napiVersion: v1\nkind: Secret\ndata:\n  password: hunter2\n",
        "kind: Secret\ndata:\n  password: hunter2\n bad: [\n",
        json.dumps({"resources": {"db": RESOURCE | {"properties": {"stringData": {"password": "hunter2"}}}}}),
    ],
)
def test_a_secrets_values_are_neither_written_nor_shown(project, output):
    result = refusal(project, {"out.yaml": printing(output)})
    assert result.codes() == ["output_holds_secret"] and "hunter2" not in result.stdout + result.stderr


def test_a_secret_without_values_is_rendered(project):
    computed = RESOURCE | {"properties": {"stringData": {"password": "${{ secrets.DB }}"}}}
    output = f"kind: Secret\ndata:\n  tls.crt: ''\n  tls.key:\n---\n{json.dumps({'resources': {'db': computed}})}"
    project.write({"gitstate.yaml": config({"out.yaml": python("print(open('in').read())")}), "in": output})
    assert statuses(render(project)) == {"out.yaml": "written"}


@pytest.mark.parametrize(
    ("recipe", "name"),
    [({"run": ["no-such-tool"]}, "no-such-tool"), ({"run": ["./make.sh"]}, "`./make.sh` is not executable")],
)
def test_a_missing_program_is_named(project, recipe, name):
    (problem,) = refusal(project, {"out": recipe}, {"make.sh": "echo a"}).document["diagnostics"]
    assert problem["code"] == "no_program" and name in problem["message"]


@pytest.mark.parametrize(
    ("targets", "code"),
    [
        *(({name: printing("a")}, "invalid_target") for name in ("../out", "/tmp/out", ".", "gitstate.yaml")),
        *(({name: printing("a")}, "invalid_target") for name in (".git/config", "a/.GIT/b", "gitstate.rendered")),
        ({"a": printing("a"), "./A": printing("a")}, "target_overlap"),
        ({"a/b": printing("a"), "a": printing("a")}, "target_overlap"),
        ({"ignored/out": printing("a")}, "target_ignored"),
        ({"out.bin": printing("a")}, "target_filtered"),
        ({"mine.txt": printing("a")}, "target_exists"),
        ({"folder": printing("a")}, "target_exists"),
        ({"mine.txt/out": printing("a")}, "target_exists"),
        ({"out": printing("a", inputs="*.py")}, "empty_inputs"),
        ({"out": printing("a", inputs="../*")}, "invalid_value"),
        ({"out": printing("a", input="a")}, "unknown_field"),
        ({"out": printing("a", helm="chart")}, "invalid_recipe"),
        ({"out": None}, "invalid_recipe"),
        ({"out": {"run": "python make.py"}}, "wrong_type"),
        ({"out": {"run": ["echo", "${{ environment }}"]}}, "invalid_value"),
        ({"out": {"git": "somewhere"}}, "missing_field"),
        ({"out": {"git": "--quiet", "ref": "v1"}}, "invalid_value"),
        ({"out": {"git": "somewhere", "ref": "--all"}}, "invalid_value"),
        ({"out": {"git": "somewhere", "ref": "v1:refs/heads/a"}}, "invalid_value"),
        ({"out": {"git": "somewhere", "ref": "v1", "path": "../a"}}, "invalid_value"),
        ({"out": {"helm": "chart", "release": "--debug"}}, "invalid_value"),
    ],
)
def test_a_bad_recipe_or_place_is_refused(project, targets, code):
    files = {".gitignore": "ignored/", ".gitattributes": "*.bin filter=lfs", "mine.txt": "mine", "folder/mine": "mine"}
    assert refusal(project, targets, files).codes() == [code]


def test_nothing_is_written_through_a_link(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (project.path / "link").symlink_to(outside)
    assert refusal(project, {"link/out": printing("a")}).codes() == ["invalid_target"]
    assert list(outside.iterdir()) == []


def test_two_projects_can_not_share_a_target(project):
    other = {"other/gitstate.yaml": config({"../out/b": printing("b")}, "other")}
    assert refusal(project, {"out": printing("a")}, other).codes() == ["target_overlap"]


def test_targets_that_feed_each_other_are_rendered_in_order(project):
    targets = {
        "c": copying("mid/b", inputs="mid/**"),
        "mid/b": copying("a", inputs="a"),
        "a": copying("in", inputs="in"),
    }
    for value in ("1", "2"):
        project.write({"gitstate.yaml": config(targets), "in": value})
        render(project)
        assert text(project, "c") == f"{value}+++\n" and problems(project) == []
    project.write({"in": None})
    assert render(project, status=1).codes() == ["empty_inputs", "input_failed", "input_failed"]


def test_a_cycle_of_targets_is_shown(project):
    result = refusal(project, {"a": printing("a", inputs="b"), "b": printing("b", inputs="a")})
    assert "a -> b -> a" in result.document["diagnostics"][0]["message"]


def test_a_target_is_not_its_own_input(project):
    project.write({"gitstate.yaml": config({"out": printing("a", inputs="**")})})
    render(project)
    assert problems(project) == []


def test_a_file_that_the_command_names_is_an_input(project):
    project.write({"gitstate.yaml": config({"out": {"run": ["sh", "make [1].sh"]}}), "make [1].sh": "echo a"})
    render(project)
    project.write({"make [1].sh": "echo b"})
    assert problems(project) == ["target_stale"]


def test_check_finds_an_input_that_is_not_listed_and_writes_nothing(project):
    project.write({"gitstate.yaml": config({"out": copying("in")}), "in": "1"})
    render(project)
    assert statuses(render(project, "--check")) == {"out": "unchanged"}
    project.commit_files({"in": "2"})
    assert render(project, "--check", status=1).codes() == ["target_differs"]
    assert project.git("status", "--porcelain") == ""


def test_a_program_that_changes_its_inputs_is_reported(project):
    project.write({"gitstate.yaml": config({"out": python("print(open('in/log', 'a').write('a'))", inputs="in")})})
    project.write({"in/data": ""})
    assert render(project, status=1).codes() == ["target_stale"]


def test_edits_that_are_replaced_can_be_found_again(project):
    project.write({"gitstate.yaml": config({"out": printing("a")})})
    render(project)
    project.write({"out": "my edit"})
    (note,) = render(project).document["diagnostics"]
    assert text(project, "out") == "a"
    assert Path(note["message"].rpartition(" in ")[2].removesuffix(".")).read_text() == "my edit"


def test_a_target_that_leaves_the_section_is_deleted_unless_it_was_edited(project):
    project.write({"gitstate.yaml": config({"gone/a": printing("a"), "b": printing("b")})})
    render(project)
    project.write({"gitstate.yaml": config({}), "b": "mine"})
    result = render(project)
    assert statuses(result) == {"gone/a": "removed"} and result.codes("warning") == ["target_released"]
    assert sorted(path.name for path in project.path.iterdir()) == [".git", "b", "gitstate.yaml"]
    assert problems(project) == []


def test_all_goes_on_past_a_project_that_fails(project):
    project.write({"a/gitstate.yaml": "[", "b/gitstate.yaml": config({"bad": printing(""), "good": printing("b")})})
    result = render(project, "--all", status=1)
    assert statuses(result) == {"b/bad": "failed", "b/good": "written"}
    assert result.codes() == ["yaml_syntax", "empty_output"]
