"""Each scenario in scenarios/ runs through `reconcile` and through `tf apply`, and must end the same in both.

A resource or an object is `KIND.LABEL: {attributes}`, with the kinds of `spelling.KINDS` and gitstate's names for the
attributes. Its name is its label, unless it has a `name`. `!ref vpc.main` refers to a resource, and `!id vpc.main` is
the id of its object, written out.

- `before`: the objects that exist. `owner` is the mark, `shop/default` by default, or `nobody`. `data: true` fills one.
- `commits`: each is the whole of the project `shop`: its resources, and settings such as `removed`. A resource may have
  `deletion`, and `only_in: ENVIRONMENT`. A commit may also have:
    - `depot`, a sibling project in the same form, which stays as it is until a commit has it again. With `broken: true`
      it doesn't load, and with `other_planner: true` it is written for the planner that `shop` doesn't use;
    - `applied: true`, which points the bookmark at it;
    - `parent: N`, which first resets the branch to the Nth commit.
- `run`: `apply` or `destroy`, and its options. `in_project` says where.
- `during_approval`: what happens to objects once the plan is shown. See `Objects.change`.

What is expected. Each is empty if left out:

- `refused`: the errors, each a `code`, an `address`, and text that the remedy `says` or `never_says`.
- `stopped: true`: the plan is accepted, and the run then fails. Like a refused run, it writes nothing.
- `changes`: the plan, unless it is refused. The order doesn't count.
- `warnings`: each as "CODE" or "CODE ADDRESS". Those of Terraform itself don't count.
- `after`: each object that is new, has another owner or is `gone`, by its name. All others must be as they were.
- `terraform`: what is expected of `tf apply` instead, where the manual says so, and `because`, which says where.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
import yaml

from gitstate.report.terminal import Terminal
from tests.safety.planting import Objects
from tests.safety.spelling import Loader, Native, Terraform


@dataclass(frozen=True)
class Refusal:
    code: str
    address: str = ""
    says: str = ""
    never_says: str = ""


@dataclass(frozen=True)
class Scenario:
    name: str
    commits: list
    before: dict = field(default_factory=dict)
    run: str = "apply"
    in_project: str = "shop"
    during_approval: dict = field(default_factory=dict)
    refused: list = field(default_factory=list)
    stopped: bool = False
    changes: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    after: dict = field(default_factory=dict)
    terraform: dict | None = None


SCENARIOS = [
    pytest.param(Scenario(**entry), id=f"{file.stem}-{entry['name'].replace(' ', '_')}")
    for file in sorted(Path(__file__).with_name("scenarios").glob("*.yaml"))
    for entry in yaml.load(file.read_text(), Loader)
]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_native(scenario, project, aws, monkeypatch):
    check(scenario, (Native, Terraform), project, aws, monkeypatch)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_terraform(scenario, project, aws, warm, monkeypatch):
    instead = dict(scenario.terraform or {})
    assert not instead or instead.pop("because")
    check(replace(scenario, **instead), (Terraform, Native), project, aws, monkeypatch)


def check(scenario, spellings, project, aws, monkeypatch):
    objects = Objects(aws)
    for address, attributes in scenario.before.items():
        objects.plant(address, attributes)
    before = objects.listed()
    assert len(before) == len(scenario.before)
    ours, other = (spelling(objects.ids) for spelling in spellings)
    commit_all(project, scenario.commits, ours, other)
    show = Terminal.planned

    def show_and_change(*arguments):
        show(*arguments)
        for address, change in scenario.during_approval.items():
            objects.change(address, **change)

    monkeypatch.setattr(Terminal, "planned", show_and_change)
    aws.after = lambda call: cut_retries_short(aws, call)
    command, *options = scenario.run.split()
    result = project.run(
        *ours.commands[command], *options, "--yes", "--format", "json", folder=scenario.in_project, status=None
    )
    print(result.stderr)

    assert differences(before, objects.listed()) == scenario.after
    if not scenario.stopped:
        check_refusals(result, [Refusal(**each) for each in scenario.refused], ours)
    if not scenario.refused:
        assert sorted(result.changes) == sorted(map(ours.text, scenario.changes))
    warnings = [heading for heading, _ in diagnostics(result, "warning") if heading.split()[0] != "terraform"]
    assert warnings == sorted(map(ours.text, scenario.warnings))
    if scenario.refused or scenario.stopped:
        assert (result.status, aws.writes) == (1, [])
    else:
        assert result.status == 0


def commit_all(project, commits, ours, other):
    made = []
    for commit in commits:
        shop = dict(commit)
        depot, is_applied = dict(shop.pop("depot", {})), shop.pop("applied", False)
        if "parent" in shop:
            project.git("reset", "--quiet", "--hard", made[shop.pop("parent") - 1])
        files = {f"shop/{path}": text for path, text in ours.files("shop", shop).items()}
        if "depot" in commit:
            spelling = other if depot.pop("other_planner", False) else ours
            files |= {f"depot/{path}": text for path, text in spelling.files("depot", depot).items()}
        made.append(project.commit_files(files))
        if is_applied:
            project.git("update-ref", "refs/gitstate/applied/shop/default", made[-1])


def cut_retries_short(aws, call):
    """Terraform retries the delete of what is in use for a quarter of an hour, but gives up when it is denied."""
    if sum(line.startswith(f"{call.operation}:") for line in aws.refusals) == 4:
        aws.fail(call.operation, message="It was refused four times already.")


def differences(before, after):
    gone = {name: "gone" for name, owner in before if (name, owner) not in after}
    return gone | {name: owner for name, owner in after if after.count((name, owner)) > before.count((name, owner))}


def diagnostics(result, severity):
    """Sorted, as ("CODE ADDRESS", remedy)."""
    found = [each for each in result.document["diagnostics"] if each["severity"] == severity]
    return sorted((f"{each['code']} {each['address'] or ''}".strip(), each["remedy"] or "") for each in found)


def check_refusals(result, refusals, spelling):
    expected = {spelling.text(f"{each.code} {each.address}".strip()): each for each in refusals}
    errors = diagnostics(result, "error")
    assert [heading for heading, _ in errors] == sorted(expected)
    for heading, remedy in errors:
        refusal = expected[heading]
        assert remedy and spelling.text(refusal.says) in remedy
        assert not (refusal.never_says and spelling.text(refusal.never_says) in remedy)
