"""What ARCHITECTURE.md says, where the import check can't see it."""

import ast
import pickle
import pickletools
from contextlib import closing
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import gitstate
from gitstate.diagnostics import Finding
from gitstate.history.ranges import resolve_range
from gitstate.history.repository import Repository
from gitstate.plan.planner import make_plan
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.report.findings.wording import words
from gitstate.safety import findings
from gitstate.sdk import Runtime
from gitstate.values.inputs import Inputs

CORE = Path(gitstate.__file__).parent


def files_with(is_it):
    return [file for file in CORE.rglob("*.py") if any(map(is_it, ast.walk(ast.parse(file.read_bytes()))))]


def test_only_apply_asks_a_client_to_write():
    def writes(node):
        is_write = isinstance(node, ast.Attribute) and node.attr in ("create", "update", "mark", "delete")
        return is_write and ast.unparse(node.value).endswith("client")

    assert {file.relative_to(CORE).parts[0] for file in files_with(writes)} == {"apply"}


def test_only_the_types_of_lists_and_lookups_by_id_are_built_at_run_time():
    def builds(node):
        return isinstance(node, ast.Call) and ast.unparse(node.func) == "type" and len(node.args) == 3

    assert [file.name for file in files_with(builds)] == ["lookup_types.py"]


def test_every_finding_has_its_words():
    kinds = set()
    for topic in (each.name for each in iter_modules(findings.__path__) if each.name != "about"):
        import_module(f"gitstate.report.findings.{topic}")
        members = vars(import_module(f"gitstate.safety.findings.{topic}")).values()
        kinds |= {each for each in members if isinstance(each, type) and issubclass(each, Finding)}
    assert {kind for kind in kinds if hasattr(kind, "code")} == words.registry.keys() - {object}


def test_a_plan_is_plain_data(project, cloud):
    def box(name, size, **more):
        return {"type": "memory.box", "key": {"name": name}, "properties": {"size": size}, **more}

    header = "version: 1\nproject: shop\n"
    project.apply({"a": box("a", 1), "b": box("b", 1, deletion="protect"), "c": box("c", 1)}, header=header)
    project.commit({"a": box("a", 2), "c": box("c", 1), "d": box("d", 1)}, header=header)
    with closing(Repository(project.path)) as repository:
        span = resolve_range(repository, "HEAD~1..HEAD")
        plan = make_plan(Project.at(repository, span.head, None), Request(span, Inputs({}, {})), None, Runtime()).plan
    assert [change.action for change in plan.changes] == ["create", "replace", "delete"] and plan.refused
    classes = (name for code, name, _ in pickletools.genops(pickle.dumps(plan, 3)) if code.name == "GLOBAL")
    assert {name.split()[0] for name in classes} == {
        "builtins",
        "gitstate.changes.deletion_policy",
        "gitstate.changes.model",
        "gitstate.diagnostics",
        "gitstate.safety.findings.deletes",
    }
