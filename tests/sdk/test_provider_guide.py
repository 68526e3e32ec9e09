"""The provider in docs/providers.md, cut from the page and installed as a package of its own."""

import os
import re
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from gitstate import sdk
from gitstate.config import registry
from gitstate.sdk.testing import Sweep
from gitstate.sdk.testing.case import Case
from tests.config.test_docs import BLOCK, FILE
from tests.test_package import call

PAGE = (Path(__file__).parents[2] / "docs/providers.md").read_text()
BLOCKS = [block[3] for block in BLOCK.finditer(PAGE)]
FILES = {named[1]: code for code in BLOCKS if (named := FILE.match(code))}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Its source is in `source`, and pip has put it in `site`."""
    folder = tmp_path_factory.mktemp("guide")
    (folder / "source").mkdir()
    for name, code in FILES.items():
        (folder / "source" / name).write_text(code)
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--target", folder / "site"]
    call(sys.executable, "-m", "pip", "install", *options, folder / "source")
    return folder


@pytest.fixture
def installed(package, monkeypatch):
    """A function that loads the provider, with one piece of its text replaced, and returns the page's test module."""

    def load(old="", new=""):
        source = (package / "site/gitstate_disk.py").read_text()
        assert old in source
        module = type(sys)("gitstate_disk")
        exec(source.replace(old, new), vars(module))
        monkeypatch.setitem(sys.modules, "gitstate_disk", module)
        exec(FILES["test_disk.py"], names := {})
        return names

    def forget():
        registry._entry_points.cache_clear()
        registry.provider_named.cache_clear()

    monkeypatch.syspath_prepend(package / "site")
    forget()
    yield load
    forget()


def test_it_is_under_100_lines():
    lines = FILES["gitstate_disk.py"].splitlines()
    assert len(lines) < 100 and max(map(len, lines)) <= 120


def test_it_reconciles(package, project, tmp_path):
    def reconcile():
        process = project.spawn("reconcile", "--yes", env=os.environ | {"PYTHONPATH": str(package / "site")})
        return "".join(process.communicate()), process.returncode

    (root := tmp_path / "root").mkdir()
    (config,) = [code.replace("/srv/shop", str(root)) for code in BLOCKS if "version: 1" in code]
    project.commit_files({"gitstate.yaml": config})
    assert reconcile()[1] == 0
    assert (root / "uploads").stat().st_mode & 0o777 == 0o770
    assert (root / "uploads/README.txt").read_text() == "What customers send us"

    (photo := root / "uploads/photo.jpg").touch()
    project.commit_files({"gitstate.yaml": config[: config.index("resources:")]})
    output, status = reconcile()
    assert (status, "photo.jpg" in output, photo.exists()) == (1, True, True)
    photo.unlink()
    assert reconcile()[1] == 0
    assert os.listdir(root) == []


def test_it_passes_the_sweep_whatever_git_is_set_to(package, project, tmp_path):
    """As from a hook of the author's repository, for an author with no identity who signs every commit."""
    (tmp_path / "gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_DIR": str(project.path / ".git"), "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    env |= {"PYTHONPATH": str(package / "site"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    (tmp_path / "test_disk.py").write_text(FILES["test_disk.py"])
    output = call(sys.executable, "-m", "pytest", "--basetemp", tmp_path / "runs", cwd=tmp_path, env=env)
    assert f"{len(Sweep.CHECKS)} passed" in output
    assert project.git("rev-list", "--all") == ""


FAULTS = [
    ("metadata", 'name = "disk.folder"', 'name = "folder"', "must start with `disk.`"),
    ("metadata", "def mark(", "def stamp(", "needs `mark`"),
    ("metadata", 'default="755"', "default=755", "`mode`: its default doesn't fit"),
    ("metadata", '{"type": "string"}', '{"type": "text"}', "`readme`: its schema is not JSON Schema"),
    ("metadata", '"readme": Field', '"note": Field', "never sets `note`"),
    ("metadata", "create_overwrites = True", 'for_keys = ("path",)', "`for_keys` has `path`, which is no output"),
    ("metadata", "create_overwrites = True", 'for_endpoints = ("url",)', "`for_endpoints` has `url`"),
    ("changes", "0o777:o}", "0o777:04o}", "(?s)did not hold.*at step 2"),
    ("defaults", "            (root / live.id / file).unlink(missing_ok=True)\n", "", "dropping the properties"),
    (
        "ownership",
        "for query in self.scan()]",
        "for query in (self.scan() if self.connection.root.exists() else ())]",
        "In an outage, `find` gave",
    ),
    ("ownership", "except OSError", "except EOFError", "must raise ProviderError, not FileNotFoundError"),
    ("ownership", "suppress(FileNotFoundError)", "suppress()", "`delete` of an object that is gone"),
    ("ownership", "for query in queries]", "for query in queries[:1]]", "a list for each query"),
    (
        "ownership",
        "def find(self, queries):\n        present = [query.key for query in self.scan()]",
        "every, scan = scan, list\n    def find(self, queries):\n        present = [q.key for q in self.every()]",
        "By the queries of `scan`",
    ),
    (
        "ownership",
        "self.put(live, MARK, owner)",
        "owner and self.put(live, MARK, owner)",
        r"`owners` should give \[None\]",
    ),
    ("examples", "{mode: 770}", "{mode: rwx}", "exited with 1"),
]


@pytest.mark.parametrize(("check", "old", "new", "words"), FAULTS, ids=[fault[3] for fault in FAULTS])
def test_the_sweep_names_a_fault(installed, tmp_path, check, old, new, words):
    with pytest.raises(AssertionError, match=words):
        installed(old, new)["test_folder"](check, tmp_path)


def test_the_sweep_adopts_nothing_that_it_did_not_make(installed, tmp_path):
    names = installed()
    (tmp_path / "theirs").mkdir()
    sweep = names["DiskSweep"](names["DiskProvider"], names["Folder"], names["CASE"], {"root": str(tmp_path)})
    with pytest.raises(AssertionError, match="finds more than the sweep made"):
        sweep.run("changes")
    assert os.listdir(tmp_path / "theirs") == []


def test_the_reference_leaves_nothing_out():
    classes = [sdk.Provider, sdk.Connection, sdk.ResourceType, Sweep]
    names = {name for each in classes for name in [*vars(each), *each.__annotations__] if not name.startswith("_")}
    names |= {
        field.name for each in (sdk.Field, sdk.Live, sdk.Output, sdk.Query, sdk.Desired, Case) for field in fields(each)
    }
    assert sorted(name for name in {*names, *sdk.__all__} if not re.search(rf"[`.]{name}[`(.]", PAGE)) == []


def test_the_sdk_imports_neither_the_sweep_nor_pytest():
    loaded = call(sys.executable, "-c", "import sys, gitstate.sdk; print(*sys.modules)").split()
    assert [name for name in loaded if name.startswith(("gitstate.sdk.testing", "gitstate.cli", "pytest"))] == []
