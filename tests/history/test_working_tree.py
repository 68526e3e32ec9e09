"""The working tree is read as a commit of it would hold it, and files as what they stand for."""

import base64
import io
import zipfile
from contextlib import closing

import pytest

from gitstate.history.export import export
from gitstate.history.repository import Repository
from tests.support.memory.resources import parameter, queue_names, queues

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 512\n"
NOTE = {"note": parameter("note", "${{ file('note.txt') }}")}


def plan(project, **options):
    return project.run("plan", "--format", "json", **options)


def planned_value(project):
    return plan(project).document["changes"][0]["diff"]["value"]["after"]


def exported(project, target, commit=None):
    with closing(Repository(project.path)) as repository:
        export(repository, commit, target)
    return {path.relative_to(target).as_posix(): path.read_bytes() for path in target.rglob("*") if path.is_file()}


def test_what_a_sparse_checkout_leaves_out_is_still_declared(project, cloud, tmp_path_factory):
    project.write({f"services/{name}/x.yaml": {"resources": queues(name)} for name in "abc"})
    project.apply(queues("stays"), "include: [services/**/*.yaml]")
    project.git("sparse-checkout", "set", "--sparse-index", "services/a")
    assert plan(project).changes == []
    project.write({"services/a/x.yaml": None})
    assert plan(project).changes == ["delete a"]
    files = exported(project, tmp_path_factory.mktemp("export") / "copy")
    assert sorted(files) == ["gitstate.yaml", "services/b/x.yaml", "services/c/x.yaml"]


@pytest.mark.parametrize(
    ("attributes", "autocrlf", "encoding"),
    [
        ("", "true", "utf-8"),
        ("*.txt eol=crlf", "false", "utf-8"),
        ("*.txt text working-tree-encoding=UTF-16", "true", "utf-16"),
    ],
)
def test_git_converts_what_is_on_disk(project, cloud, attributes, autocrlf, encoding):
    project.git("config", "core.autocrlf", autocrlf)
    project.write({".gitattributes": attributes, "note.txt": "a\r\nb\r\n".encode(encoding)})
    project.apply(NOTE)
    assert plan(project).changes == []
    project.write({"note.txt": "a\r\nchanged\r\n".encode(encoding)})
    assert planned_value(project) == "a\nchanged\n"
    assert project.git("status", "--porcelain") == "M note.txt"


def test_line_endings_that_a_commit_would_hold_are_a_change(project, cloud):
    project.write({"note.txt": b"a\n"})
    project.apply(NOTE)
    project.write({"note.txt": b"a\r\n"})
    assert planned_value(project) == "a\r\n"


def test_an_export_has_the_same_line_endings_on_any_machine(project, tmp_path_factory):
    project.git("config", "core.autocrlf", "true")
    commit = project.commit_files({"old.txt": b"a\r\n"})
    project.write({"new.txt": b"b\r\n"})
    assert exported(project, tmp_path_factory.mktemp("export") / "copy", commit) == {"old.txt": b"a\n"}
    assert exported(project, tmp_path_factory.mktemp("export") / "copy") == {"old.txt": b"a\n", "new.txt": b"b\n"}


def test_no_filter_is_run(project, cloud):
    project.git("config", "filter.loud.clean", "touch .git/ran; tr a-z A-Z")
    project.write({".gitattributes": "*.txt filter=loud", "note.txt": "quiet"})
    project.commit(NOTE)
    (ran := project.path / ".git/ran").unlink()
    assert planned_value(project) == "QUIET"
    project.write({"note.txt": "changed"})
    assert "git filter `loud`" in plan(project, status=1).document["diagnostics"][0]["message"]
    assert not ran.exists()


@pytest.mark.parametrize("call", ["file('data/note.txt')", "template('data/note.txt')", "archive('data')"])
def test_an_lfs_pointer_is_refused_at_the_head_and_not_in_history(project, cloud, call):
    project.apply(queues("stays", "mail"))
    project.write({"data/note.txt": POINTER})
    kept = {"mail": queues("mail")["mail"] | {"deletion": "keep"}, "note": parameter("note", f"${{{{ {call} }}}}")}
    assert project.apply(queues("stays") | kept, status=1).codes() == ["lfs_pointer"]
    assert project.apply(queues("stays")).changes == ["release mail"]
    assert queue_names(cloud) == ["mail", "stays"]


def test_an_archive_has_the_files_of_a_linked_folder(project, cloud):
    project.write({"src/app.py": "app", "shared/util.py": "util", "shared/deep/more.py": "more"})
    (project.path / "src/shared").symlink_to("../shared")
    project.commit({"code": parameter("code", "${{ archive('src') }}")})
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(planned_value(project))))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "app.py": b"app",
        "shared/deep/more.py": b"more",
        "shared/util.py": b"util",
    }
    (project.path / "shared/deep/back").symlink_to("../../src")
    assert plan(project, status=1).codes() == ["unreadable_file"]
