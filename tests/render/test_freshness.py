"""What other commands make of targets, from the digests alone."""

import codecs
import sys

import pytest

from tests.render.configs import RECIPE, TARGET, config, printing, problems, queue_files, render, statuses, text
from tests.support.memory.resources import queue, queue_names


@pytest.fixture
def rendered(project, cloud):
    project.write(queue_files())
    render(project)
    project.commit_files({})
    return project


def test_rendered_config_is_applied_and_its_removals_come_from_history(rendered, cloud):
    assert sorted(rendered.reconcile().changes) == ["create mail", "create orders"]
    rendered.write({"infra/names.txt": "orders"})
    assert statuses(render(rendered)) == {TARGET: "written"}
    rendered.commit_files({})
    assert rendered.reconcile().changes == ["delete mail"]
    assert queue_names(cloud) == ["orders"]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"infra/names.txt": "orders"}, "target_stale"),
        ({"infra/new/helper.py": ""}, "target_stale"),
        ({"infra/names.txt": None}, "target_stale"),
        ({"gitstate.yaml": config({TARGET: RECIPE | {"inputs": "infra"}}, include=TARGET)}, "target_stale"),
        ({TARGET: "resources: {}"}, "target_edited"),
        ({TARGET: "["}, "target_edited"),
        ({TARGET: None}, "target_missing"),
        ({"gitstate.rendered": None}, "target_unrecorded"),
        ({"gitstate.rendered": "<<<<<<< ours\n"}, "target_unrecorded"),
        ({"gitstate.yaml": config({}, include=TARGET)}, "target_left_over"),
    ],
)
def test_the_working_tree_the_index_and_a_commit_are_each_judged(rendered, cloud, files, code):
    rendered.write(files)
    assert (problems(rendered), problems(rendered, "--staged")) == ([code], [])
    assert render(rendered, "--check", status=1).codes() == [code]
    rendered.git("add", "--all")
    assert problems(rendered, "--staged") == [code]
    rendered.commit_files({})
    assert rendered.reconcile(status=1).codes() == [code]
    assert queue_names(cloud) == []


def test_every_command_refuses_and_none_runs_the_renderer(rendered):
    rendered.commit_files({"infra/queues.py": "open('ran', 'w')"})
    for command in (
        "plan",
        "diff",
        "diff HEAD~1..HEAD --all",
        "validate --all",
        "graph",
        "outputs",
        "orphans",
        "log a",
    ):
        assert f"{TARGET} is stale" in rendered.run(*command.split(), status=1).stderr, command
    assert f"{TARGET} is stale" in rendered.run("reconcile", "--all", "--yes", status=1).stderr
    listed = rendered.run("affected", "HEAD~1..HEAD")
    assert "shop" in listed.stdout and f"{TARGET} is stale" in listed.stderr
    assert not (rendered.path / "ran").exists()


def test_an_old_commit_counts_whatever_its_digests_say(rendered, cloud):
    rendered.reconcile()
    rendered.commit_files({TARGET: {"resources": {"mail": queue("mail", deletion="keep")}}, "gitstate.rendered": "?"})
    rendered.commit_files({"gitstate.yaml": config("nonsense", include=TARGET)})
    rendered.write(queue_files("orders") | {TARGET: None})
    render(rendered)
    rendered.commit_files({})
    result = rendered.reconcile()
    assert result.changes == ["release mail"] and result.codes("warning") == []


def test_a_stale_base_can_be_rolled_back_to(rendered, cloud):
    rendered.reconcile()
    rendered.commit_files({"infra/names.txt": "orders jobs"})
    rendered.write({"infra/names.txt": "orders mail jobs late"})
    render(rendered)
    rendered.commit_files({})
    cloud.fail("create", "late")
    rendered.reconcile("HEAD~1..HEAD", "--rollback", status=1)
    assert queue_names(cloud) == ["mail", "orders"]
    assert rendered.run("drift", "--format", "json").changes == []


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_stale_target_does_not_stop_destroy(rendered, cloud, is_gone):
    rendered.reconcile()
    rendered.commit_files({"infra/queues.py": "raise SystemExit(1)"})
    rendered.commit_files({"gitstate.yaml": None} if is_gone else {})
    rendered.run("destroy", "--yes")
    assert queue_names(cloud) == []


def test_digests_are_the_same_in_every_checkout(rendered, tmp_path):
    clone = rendered.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    assert b"\r\n" in (clone.path / TARGET).read_bytes()
    assert problems(clone) == [] and statuses(render(clone)) == {TARGET: "unchanged"}
    for path in rendered.git("ls-files").split():
        file = rendered.path / path
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
        file.chmod(0o755)
    rendered.commit_files({})
    assert problems(rendered) == [] and statuses(render(rendered, "--check")) == {TARGET: "unchanged"}


def test_litter_and_ignored_files_are_not_inputs(rendered):
    rendered.write({"infra/__pycache__/queues.pyc": b"\0", "infra/notes.log": "", ".gitignore": "*.log"})
    assert problems(rendered) == []


def test_a_project_can_move_with_its_targets(rendered):
    (rendered.path / "shop").mkdir()
    rendered.git("mv", "gitstate.yaml", "gitstate.rendered", "infra", "rendered", "shop")
    assert problems(rendered, folder="shop") == []


def test_branches_that_render_different_targets_merge(project):
    def commit(files):
        project.write(files)
        render(project)
        project.commit_files({})

    targets = {f"{name}.out": printing(name, inputs=name) for name in "ab"}
    commit({"gitstate.yaml": config(targets), "a": "1", "b": "1"})
    project.git("branch", "other")
    commit({"a": "2"})
    project.git("switch", "--quiet", "other")
    commit({"b": "2"})
    project.git("merge", "--quiet", "--no-edit", "main")
    assert problems(project) == []


def test_render_settles_a_conflict_in_the_digests(rendered):
    ours = text(rendered, "gitstate.rendered")
    conflict = "<<<<<<< ours\n{}=======\n{}>>>>>>> theirs\n"
    rendered.write({"gitstate.rendered": conflict.format(ours, ours), TARGET: conflict.format("a\n", "b\n")})
    render(rendered)
    assert rendered.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "reader",
    [
        {"outputs": {"name": "${{ file('../maker/name.txt') }}"}},
        {"outputs": {"name": "${{ projects.maker.name }}"}},
        {"render": {"copy": {"run": [sys.executable, "-c", "print(1)"], "inputs": "../maker/name.txt"}}},
    ],
)
def test_another_projects_target_counts_for_those_that_read_it(project, reader):
    maker = config({"name.txt": printing("a", inputs="in")}, "maker", outputs={"name": "${{ file('name.txt') }}"})
    project.write({"maker/gitstate.yaml": maker, "maker/in": "1", "apart/gitstate.yaml": config({}, "apart")})
    project.write({"a/gitstate.yaml": config({}, "reader", **reader)})
    render(project, "--all")
    assert problems(project, "--all") == []
    project.write({"maker/in": "2"})
    assert "maker/name.txt is stale" in project.run("validate", folder="a", status=1).stderr
    assert problems(project, folder="apart") == []
