"""What the rest of gitstate may ask of a repository."""

import ast
from contextlib import closing
from pathlib import Path

import gitstate
from gitstate.history.repository import Repository


def test_a_merged_branch_is_not_on_the_mainline(project):
    root = project.commit_files({"a": "1"})
    project.git("switch", "--quiet", "--create", "topic")
    merged = project.commit_files({"b": "1"})
    project.git("switch", "--quiet", "main")
    before = project.commit_files({"a": "2"})
    project.git("merge", "--quiet", "--no-edit", "topic")
    tip = project.commit_files({"a": "3"})
    later = project.commit_files({"a": "4"})
    project.git("switch", "--quiet", "topic")
    unmerged = project.commit_files({"b": "2"})
    with closing(Repository(project.path)) as repository:
        commits = [root, merged, before, tip, later, unmerged]
        assert [commit for commit in commits if repository.is_on_mainline(commit, tip)] == [root, before, tip]


def test_an_ignored_file_is_untracked_and_a_name_is_no_glob(project):
    project.commit_files({".gitignore": "ignored\n", "app/committed": ""})
    project.write({"app/ignored": "", "app/new": ""})
    with closing(Repository(project.path / "app")) as repository:
        names = ["committed", "ignored", "new", "absent", "n*"]
        assert [name for name in names if repository.is_untracked(f"app/{name}")] == ["ignored", "new"]


def test_only_history_spells_out_a_git_command():
    package = Path(gitstate.__file__).parent
    folders = {
        file.relative_to(package).parts[0]
        for file in package.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute)
        and node.attr in ("run", "paths")
        and "repository" in ast.unparse(node.value).rpartition(".")[2].lower()
    }
    assert folders == {"history"}
