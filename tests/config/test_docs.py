"""Every YAML block in the documentation is config that loads.

A block with `version:` is a whole gitstate.yaml, and any other gets a header. A block in any language that starts with
a comment such as `# modules/net/module.yaml` is that file, for every example on its page. One that starts with
`# not gitstate config` is passed over.
"""

import re
import textwrap
from pathlib import Path

import pytest

from gitstate.config import DEFAULT_ENVIRONMENT
from gitstate.config.expressions.operations import FILTERS
from gitstate.config.expressions.syntax import FUNCTIONS
from gitstate.config.schemas import grammar
from gitstate.diagnostics import Failure
from tests.config.loading import HEADER, load_commit
from tests.support.project import Project

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"# ([\w./-]+\.\w+)\n")


def examples(page):
    """The files of each example, by the line at which it starts."""
    text, files, configs = page.read_text(), {}, {}
    for block in BLOCK.finditer(text):
        code = textwrap.dedent(block[3])
        if (named := FILE.match(code)) and named[1] != "gitstate.yaml":
            files[named[1]] = code
        elif block[2] in ("yaml", "yml") and not code.startswith("# not gitstate config"):
            whole = re.search(r"^version:", code, re.MULTILINE)
            added = [line for line in HEADER.splitlines(True) if not re.search(f"(?m)^{line.split()[0]}", code)]
            configs[text.count("\n", 0, block.start()) + 1] = code if whole else code + "".join(added)
    return {line: files | {"gitstate.yaml": code} for line, code in configs.items()}


PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))] if examples(page)]


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    project = Project.init(tmp_path_factory.mktemp("docs"))
    for page in PAGES:
        for line, files in examples(page).items():
            project.write({f"{page.relative_to(ROOT)}/{line}/{name}": code for name, code in files.items()})
    return project, project.commit_files({})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_load(committed, page):
    problems = []
    for line in examples(page):
        folder = f"{page.relative_to(ROOT)}/{line}"
        try:
            tree = load_commit(*committed, DEFAULT_ENVIRONMENT, folder)
            for pattern in tree.header.environments:
                tree = load_commit(*committed, pattern.replace("*", "1"), folder)
            assert tree.declared
        except Failure as failure:
            problems += [f"{problem.location}: {problem.message}" for problem in failure.diagnostics]
    assert problems == []


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("config.md", [*grammar.ROOT_FIELDS, *grammar.RESOURCE_FIELDS, *grammar.CALL_FIELDS]),
        ("expressions.md", [*FILTERS, *FUNCTIONS, "map", "select", "default"]),
    ],
)
def test_the_reference_leaves_nothing_out(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"`{name}[`(]", text)] == []
