"""Remote modules whose code leaves the version open, from git repositories in folders and a registry on loopback."""

import json
import os

import pytest

from tests.support.aws.server import Reply, Server
from tests.support.project import Project as Workspace
from tests.terraform.estate import CONFIG, apply, commit, names, plan, topic

PINS = "gitstate.modules.json"


class Registry:
    """Each module is a git repository, and each version a tag."""

    def __init__(self, folder):
        self.folder, self.server, self.modules = folder, Server(self.answer), {}

    def publish(self, name, version, code):
        if name not in self.modules:
            self.modules[name] = Workspace.init(self.folder / name)
        self.modules[name].commit_files({"main.tf": code})
        self.modules[name].git("tag", version)

    def answer(self, request):
        _, name, _, *rest = request.url.partition("/modules/")[2].split("/")
        if rest == ["versions"]:
            versions = [{"version": each} for each in self.modules[name].git("tag").split()]
            body = json.dumps({"modules": [{"versions": versions}]})
        else:
            body = json.dumps({"location": f"git::{self.modules[name].path.as_uri()}?ref={rest[0]}"})
        return Reply(200, body.encode(), {"Content-Type": "application/json"})


@pytest.fixture
def registry(warm, tmp_path, monkeypatch):
    registry, settings = Registry(tmp_path), tmp_path / "tofurc"
    host = f'host "modules.test" {{\nservices = {{ "modules.v1" = "{registry.server.url}/modules/" }}\n}}\n'
    with open(os.environ["TF_CLI_CONFIG_FILE"]) as mirror:
        settings.write_text(mirror.read() + host)
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(settings))
    yield registry
    registry.server.close()


def call(label, name, version=None):
    constraint = f'version = "{version}"\n' if version else ""
    return f'module "{label}" {{\nsource = "modules.test/acme/{name}/aws"\n{constraint}}}\n'


def pins(project):
    return {
        n: e.get("version") or e["commit"] for n, e in json.loads((project.path / PINS).read_text())["modules"].items()
    }


def test_runs_install_what_is_pinned_and_a_new_pin_removes_what_the_old_one_made(project, registry, aws):
    registry.publish("inner", "1.0.0", topic("inner-old"))
    registry.publish("outer", "1.0.0", topic("outer") + call("inner", "inner"))
    commit(project, call("outer", "outer", "~> 1.0"))
    assert plan(project, status=1).codes() == ["unpinned_module"]
    project.run("tf", "pin")
    assert pins(project) == {"module.outer": "1.0.0", "module.outer.module.inner": "1.0.0"}
    project.commit_files({})
    registry.publish("inner", "1.1.0", topic("inner-new"))
    registry.publish("outer", "2.0.0", "")
    apply(project)
    assert names(aws) == ["inner-old", "outer"]
    assert "up to date" in project.run("tf", "pin").stdout
    project.run("tf", "pin", "--upgrade")
    project.commit_files({})
    apply(project)
    assert names(aws) == ["inner-new", "outer"]
    commit(project, call("outer", "outer", "~> 2.0"))
    assert plan(project, status=1).codes() == ["pin_outside_range"]


@pytest.mark.long
def test_a_branch_is_pinned_to_its_commit(project, tofu, tmp_path):
    library = Workspace.init(tmp_path / "library")
    first = library.commit_files({"a/main.tf": "", "b/main.tf": ""})
    library.git("branch", "release-1")
    library.git("tag", "stable")
    sources = {"a": "//a?ref=release-1", "b": "//b?ref=release-1", "bare": "//a?depth=1", "tag": "//a?ref=stable"}
    calls = {n: f'module "{n}" {{ source = "git::{library.path.as_uri()}{rest}" }}\n' for n, rest in sources.items()}
    project.commit_files({"gitstate.yaml": CONFIG, "main.tf": calls["a"] + calls["tag"]})
    assert plan(project, status=1).codes() == ["unpinned_module"]
    project.write({"main.tf": "".join(calls.values())})
    project.run("tf", "pin")
    assert pins(project) == {"module.a": first, "module.b": first, "module.bare": first}
    library.commit_files({"a/main.tf": "this is no code"})
    library.git("branch", "--force", "release-1")
    project.commit_files({})
    assert plan(project).changes == []


@pytest.mark.long
def test_pins_are_taken_from_a_folder_that_terraform_has_initialised(project, registry, warm):
    registry.publish("inner", "1.0.0", 'resource "terraform_data" "it" {}')
    code = call("open", "inner", ">= 1") + call("exact", "inner", "1.0.0")
    project.commit_files({"main.tf": code, ".gitignore": ".terraform*\n*.tfstate*\n"})
    warm.run(project.path, "init")
    warm.run(project.path, "apply", "-auto-approve")
    registry.publish("inner", "1.1.0", "")
    adopted = project.run("tf", "adopt", "--format", "json")
    assert adopted.changes == [] and PINS in adopted.document["files"]
    assert pins(project) == {"module.open": "1.0.0"}


@pytest.mark.long
def test_commits_from_before_the_pins_do_not_block_the_first_run(project, registry):
    registry.publish("inner", "2.0.0", "")
    project.commit_files({"gitstate.yaml": CONFIG, "main.tf": call("it", "inner", "~> 1.0")})
    project.write({"main.tf": call("it", "inner", "~> 2.0")})
    project.run("tf", "pin")
    project.commit_files({})
    assert apply(project).codes("warning") == ["commit_skipped"]
