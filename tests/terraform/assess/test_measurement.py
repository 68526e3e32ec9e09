import subprocess
import sys
from pathlib import Path

from gitstate.sdk.testing.project import Project
from tests.terraform.estate import resource, topic


def test_the_share_and_the_causes(tmp_path):
    remote = 'module "m" {\nsource = "acme/m/aws"\nversion = "1.0.0"\n}\n'
    roots = {"a": topic("a"), "b": remote, "c": resource("acme_widget", "w", "count = 2"), "d": "}"}
    Project(tmp_path).write({f"us+infra/{name}/main.tf": code for name, code in roots.items()})
    listed = "repository\tkind\troots\nus/infra\tlive\ta,b,c,d\nus/module\tmodule examples\tgone\n"
    Project(tmp_path).write({"roots.tsv": listed, "us+infra/.github/x": ""})
    command = [sys.executable, "-m", "benchmarks.assess", tmp_path, tmp_path / "roots.tsv"]
    lines = subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True).splitlines()
    assert lines[:2] == ["Ready: 2 of 4 roots (50%).", "Of those, 1 call modules that could not be seen."]
    assert {"| unknown_type acme_widget | 1 | 1 |", "| terraform_syntax | 1 | 1 |"} <= set(lines)
