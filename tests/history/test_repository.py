"""What the rest of gitstate may ask of a repository."""

import ast
from contextlib import closing
from pathlib import Path

import gitstate
from gitstate.history.repository import Repository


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
