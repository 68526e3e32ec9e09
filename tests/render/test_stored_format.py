"""A committed `gitstate.rendered` must hold in every later release. Add cases here; never edit these."""

from tests.render.configs import problems, render
from tests.support.project import Project

UPSTREAM = {"net/module.yaml": "resources: {}\n", "net/docs/é.md": "\ufeffa\r\nb\r\n"}
FILES = {
    "infra/gitstate.yaml": """\
        version: 1
        project: shop
        render:
          out/é.txt: {run: [cat, in/a.txt, ../b.txt], inputs: "in/*.txt", commit_secrets: db}
          vendor/net: {git: ../../modules, ref: main, path: net}
        """,
    "infra/in/a.txt": "\ufeffé\r\n",
    "b.txt": "b\n",
}
TARGETS = {"infra/out/é.txt": "é\nb\n", **{f"infra/vendor/{path}": content for path, content in UPSTREAM.items()}}
LEDGER_1 = (
    "# Written by `gitstate render`. Commit it with the targets.\n"
    '\n{"target": "out/\\u00e9.txt", "recipe": "2c6824521781cf0b727b2ea038836102",'
    ' "inputs": "6bf96bf9e8f7c0ed1737b5efd7154836", "output": "a2eb01392f4a54ec3a3710fa3e7b9fdb",'
    ' "reads": ["../b.txt", "in/*.txt", "in/a.txt"], "format_version": 1}\n'
    '\n{"target": "vendor/net", "recipe": "e8fcf605ba15a865c4bae50098d14286",'
    ' "inputs": "4f53cda18c2baa0c0354bb5f9a3ecbe5", "output": "7106ddd2f853e0ccafc995a813014caa",'
    ' "source": "../../modules main", "commit": "1111111111111111111111111111111111111111",'
    ' "format_version": 1}\n'
)


def test_format_1_is_read_with_no_renderer(project):
    project.commit_files(FILES | TARGETS | {"infra/gitstate.rendered": LEDGER_1})
    assert problems(project, folder="infra") == []
    project.write({"b.txt": "c\n"})
    assert problems(project, folder="infra") == ["target_stale"]


def test_format_1_is_written(project, tmp_path):
    commit = Project.init(tmp_path / "modules").commit_files(UPSTREAM)
    project.write(FILES)
    render(project, "--all")
    assert (project.path / "infra/gitstate.rendered").read_bytes() == LEDGER_1.replace("1" * 40, commit).encode()
