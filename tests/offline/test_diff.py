"""`gitstate diff`. No test here but the comparisons with `plan` has a server: the endpoint is a closed port."""

import copy
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from textwrap import dedent, indent

import pytest

from gitstate.changes.records import change_records
from gitstate.config import resource_types
from gitstate.history.ranges import Range
from gitstate.offline.planner import offline_plan
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.values.inputs import Inputs
from tests.soak.commits import RememberingRepository
from tests.soak.machine import VERBS, Histories
from tests.support.project import HEADER
from tests.support.resources import (
    bucket,
    declaration,
    group,
    instance,
    queue,
    queues,
    ref,
    stack,
    subnet,
    table,
    topic,
    vpc,
)

FIXTURES = Path(__file__).parents[2] / "fixtures"
PINNED = HEADER.replace("{region", "{account_id: '123456789012', region")
SEEDS = 8
ENVIRONMENTS = "variables: {delay: 0}\nenvironments: {dev: , prod: {variables: {delay: %d}}, pr-*: }"


def diff(project, *arguments, **options):
    return project.run("diff", *arguments, "--format", "json", **options)


def change_to(project, *arguments, status=0, **options):
    project.commit(*arguments, **options)
    return diff(project, "HEAD~1..HEAD", status=status)


def outline(changes):
    """All that git can know of some changes."""
    names = "id", "action", "address", "reason", "after", "after_delete_of", "runs_last"
    return [[*map(c.get, names), {name: d.get("forces_replace") for name, d in c["diff"].items()}] for c in changes]


def random_edit(chance, verbs):
    kind, policy = (
        chance.choice(["net", "box", "part", "box", "pin", "bin"]),
        chance.choice(["plain"] * 5 + ["keep", "protect"]),
    )
    addition = "new", kind, policy, chance.randrange(4), chance.randrange(4), chance.randrange(60)
    return chance.choice(verbs), chance.randrange(60), chance.randrange(60), addition


def test_it_agrees_with_a_plan_of_the_real_objects_over_random_histories(project, monkeypatch):
    monkeypatch.setattr("tests.soak.machine.note", print)
    seen = Counter()
    with closing(RememberingRepository(project.path)) as repository:
        for seed in range(SEEDS):
            chance, history = random.Random(seed), Histories(repository, Counter(), merges=False)
            history.careless = False
            for step in range(8):
                applied = copy.deepcopy(history.estate.items)
                for _ in range(chance.randint(1, 3) if step else 8):
                    history.edit(*random_edit(chance, VERBS if step else ["add"]))
                history.commit()
                span = Range(*[None, *history.commits][-2:])
                request = Request(span, Inputs({}, {}), lookback=50, allow_mass_delete=True)
                offline = offline_plan(Project.at(repository, span.head, None), request, full_lookback=False)
                real = history.run().plan
                errors = [
                    [(d.code, d.address) for d in p.diagnostics if d.severity == "error"] for p in (offline, real)
                ]
                assert outline(change_records(offline)) == outline(change_records(real)), (seed, step)
                assert errors[0] == errors[1], (seed, step)
                seen.update([*(change.action for change in real.changes), *(code for code, _ in errors[1])])
                if real.refused:
                    history.estate.items = applied
                    history.commits.pop()
                things = history.cloud.things  # git can't tell what became of a released object, so it goes
                for released in [thing for thing in things.values() if not thing.owner and thing.type != "memory.pin"]:
                    del things[released.id]
    assert min(seen[kind] for kind in ("create", "update", "replace", "delete", "release", "protected", "in_use")) > 1


@pytest.mark.slow
def test_it_agrees_with_reconcile_over_the_platform_fixture(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_PAYMENT_KEY", "pk-live-51f0c2")
    for version in sorted((FIXTURES / "platform").iterdir())[:4]:
        shutil.rmtree(project.path / "modules", ignore_errors=True)
        shutil.copytree(version, project.path, dirs_exist_ok=True)
        project.commit_files({})
        options = ["HEAD~1..HEAD", "--env", "prod", *(["--set", "release=1"] if version.name[0] in "13" else [])]
        aws.clear()
        offline = diff(project, *options)
        assert aws.calls == [] and "pk-live" not in offline.stdout
        real = outline(project.reconcile(*options).document["changes"])
        # Git doesn't know which value a parameter had, so giving one is a change.
        assert [c for c in offline.changes if c != "update release"] == [f"{c[1]} {c[2]}" for c in real]


def test_the_shop_fixture_staged_from_before_the_first_commit(project):
    for name, expected in json.loads((FIXTURES / "shop/expected.json").read_text()).items():
        project.write({"gitstate.yaml": (FIXTURES / f"shop/{name}.yaml").read_bytes()})
        project.git("add", "--all")
        project.write({"gitstate.yaml": "not staged: ["})
        result = diff(project, "--staged", "--detailed-exitcode", status=2)
        assert result.changes == expected
        assert {(c["scope"], c["object_id"], c["status"]) for c in result.document["changes"]} == {
            (None, None, "planned")
        }
        project.git("commit", "--quiet", "--message", name)
    assert diff(project, status=1).document["diagnostics"][0]["file"] == "gitstate.yaml"
    text = project.run("diff", "--staged", "--detailed-exitcode").stdout
    assert "to the index" in text and "No changes." in text and "nothing live was read" in text
    assert diff(project, "--staged", "HEAD~1..HEAD", status=1).codes() == ["usage"]
    assert diff(project, "HEAD..HEAD~1").changes[0] == "create shop_network"
    comment = project.run("diff", "HEAD~1..HEAD", "--format", "markdown").stdout
    assert "shop/default" in comment.split("\n")[0] and "Destroys 4" in comment and "nothing live was read" in comment


def test_a_replacement_spreads_and_nothing_needless_is_imported(project):
    project.commit(stack(), header=PINNED)
    project.write({"gitstate.yaml": (project.path / "gitstate.yaml").read_text().replace("0.0/16", "0.0/17")})
    command = [sys.executable, "-X", "importtime", "-m", "gitstate", "diff", "--format", "json"]
    done = subprocess.run(command, cwd=project.path, capture_output=True, text=True, check=True)
    changes = json.loads(done.stdout)["changes"]
    assert [(c["action"], c["address"]) for c in changes] == [
        ("replace", a) for a in ("net", "web", "firewall", "server")
    ]
    assert {c["scope"] for c in changes} == {"123456789012/us-east-1"}
    assert "gitstate_aws.provider" in done.stderr
    assert [name for name in ("boto", "pydantic", "filelock", "resources.edge") if name in done.stderr] == []


def test_renames_releases_and_what_git_cannot_see(project):
    def parameter(value):
        return declaration("aws.ssm_parameter", {"name": "/key"}, {"type": "SecureString", "value": value}, {})

    def config(network="net", secret="A", **more):
        part = f"${{{{ (resources.{network}.arn | split(':'))[4] }}}}"
        return {
            network: vpc("shared", lookup=True) | {"properties": {}},
            "web": subnet("web", network, tags={"account": part, "range": ref(network, "cidr_block")}),
            "key": parameter(f"${{{{ secrets.{secret} }}}}"),
            "files": bucket("files-${{ providers.aws.account_id }}"),
        } | more

    project.commit(config(a=queue("a", deletion="keep"), b=queue("b"), c=queue("c"), d=queue("d")))
    assert (
        change_to(
            project, config("renamed", a=queue("a", deletion="keep"), **queues("b", "c", "d")), header=PINNED
        ).changes
        == []
    )
    old = vpc("old", adopt=True) | {"adopt_id": "vpc-0123"}
    result = change_to(project, config(secret="B", b=queue("b", lookup=True), old=old), "removed: {c: keep, d: forget}")
    assert sorted(result.changes) == ["adopt old", "release a", "release b", "release c", "update key"]
    assert result.change("update", "key")["diff"] == {"value": {"before": None, "after": None, "sensitive": True}}
    assert result.document["diagnostics"] == []
    rekeyed = old | {"key": {"tags": {"Name": "older"}}}
    assert change_to(project, config(secret="B", old=rekeyed)).changes == ["update old"]


def test_an_update_that_the_live_value_could_make_a_replacement_says_so(project):
    project.commit(stack())
    result = change_to(project, stack(server=instance("server", root_block_device={"encrypted": True})))
    assert (result.changes, result.codes("warning")) == (["update server"], ["may_replace"])


def test_a_new_region_is_another_scope_and_another_profile_is_not(project):
    project.commit({"a": queue("a"), "role": topic("t", deletion="keep")})
    assert (
        change_to(project, {"a": queue("a"), "role": topic("t")}, header=HEADER.replace("{", "{profile: x, ")).changes
        == []
    )
    result = change_to(project, {"a": queue("a"), "role": topic("t")}, header=HEADER.replace("east", "west"), status=1)
    assert result.changes == ["create a", "create role", "delete a", "delete role"]
    assert result.codes() == ["mass_delete"]
    diff(project, "HEAD~1..HEAD", "--allow-mass-delete")


@pytest.mark.parametrize(
    ("refused", "action", "allowed", "top"),
    [
        ({}, "delete", {}, "removed: {data: if_empty}"),
        ({"data": table("data", "other", deletion="protect")}, "replace", {"data": table("data", "other")}, ""),
    ],
)
def test_protect_refuses_also_after_an_unrelated_commit(project, refused, action, allowed, top):
    project.commit({"data": table("data", deletion="protect")} | queues("a"))
    assert change_to(project, refused | queues("a"), status=1).codes() == ["protected"]
    result = change_to(project, refused | queues("a", "b"), status=1)
    assert result.codes() == ["protected"] and f"{action} data" in result.changes
    assert diff(project, "HEAD~1..HEAD", "--lookback", 0).changes == ["create b"]
    assert change_to(project, allowed | queues("a", "b"), top).changes == [f"{action} data"]
    assert change_to(project, allowed | queues("a", "b", "c")).changes == ["create c"]


def test_protect_outlives_a_deleted_module_and_a_base_that_never_loaded(project):
    project.write({"db/module.yaml": {"resources": {"data": table("data", deletion="protect")}}})
    project.commit(queues("a"), "modules: {db: {source: ./db}}")
    project.write({"db/module.yaml": None})
    project.commit(queues("a"))
    assert change_to(project, queues("a", "b"), status=1).changes == ["create b", "delete db.data"]
    project.commit_files({"gitstate.yaml": "["})
    result = change_to(project, queues("a", "b", "c"), "removed: {db.data: keep}")
    assert (result.changes, result.codes("warning")) == (["create c", "release db.data"], ["commit_skipped"])


def test_a_move_between_projects_changes_only_the_owner(project):
    def commit(ours, theirs):
        text = PINNED.replace("shop", "data") + f"resources: {json.dumps(theirs)}"
        project.write({"data/gitstate.yaml": text})
        project.commit(ours, header=PINNED, path="shop/gitstate.yaml")
        return diff(project, "HEAD~1..HEAD", "--all")

    moving = {"net": vpc("net", deletion="protect"), "firewall": group("web")}
    commit(moving | queues("a"), queues("z"))
    result = commit(queues("a"), moving | queues("z"))
    assert [(c["id"], c["project"], c["action"], c["owner"]["after"]) for c in result.document["changes"]] == [
        ("c1", "data", "adopt", "data/default"),
        ("c2", "data", "adopt", "data/default"),
        ("c3", "shop", "release", "data/default"),
        ("c4", "shop", "release", "data/default"),
    ]
    assert commit(queues("a", "b"), moving | queues("z")).changes == ["create b"]
    project.commit(
        queues("a", "b"), "takes_over: [shop/default]", PINNED.replace("shop", "store"), "shop/gitstate.yaml"
    )
    assert diff(project, "HEAD~1..HEAD", "-C", "shop").changes == ["adopt a", "adopt b"]


def test_without_env_it_shows_each_named_environment(project):
    resources = {"jobs": queue("jobs-${{ environment }}", delay_seconds="${{ vars.delay }}")}
    project.commit(resources, ENVIRONMENTS % 0)
    result = change_to(project, resources, ENVIRONMENTS % 5)
    (change,) = result.document["changes"]
    assert (result.document["environment"], change["environment"]) == (None, "prod")
    assert change["diff"] == {"delay_seconds": {"before": 0, "after": 5}}
    text = project.run("diff", "HEAD~1..HEAD").stdout
    assert text.index("shop/dev") < text.index("No changes.") < text.index("shop/prod") < text.index("0 -> 5")
    assert diff(project, "HEAD~2..HEAD", "--env", "pr-7").change("create", "jobs")["key"] == {"name": "jobs-pr-7"}
    assert "--env" in project.run("diff", "--format", "markdown", status=1).stderr
    (problem,) = change_to(project, resources, ENVIRONMENTS % 9999, status=1).document["diagnostics"]
    assert problem["message"].endswith("(in prod)")


def test_a_merge_before_and_while_it_happens(project):
    project.commit({"a": queue("a", delay_seconds=1)}, "include: [more/*.yaml]")
    project.commit_files({"more/z.yaml": {"resources": queues("z")}})
    project.git("switch", "--quiet", "--create", "branch")
    project.commit_files({"more/b.yaml": {"resources": queues("b")}})
    project.git("switch", "--quiet", "main")
    project.commit_files({"more/c.yaml": {"resources": queues("c")}})
    assert diff(project, "main...branch").changes == ["create b"]
    project.commit_files({"more/b.yaml": {"resources": queues("other")}})
    assert diff(project, "main...branch", status=1).codes() == ["merge_conflict"]
    subprocess.run(["git", "merge", "branch"], cwd=project.path, capture_output=True)
    assert "more/b.yaml has a merge conflict" in diff(project, "--staged", status=1).stderr
    project.write({"more/b.yaml": {"resources": queues("b", "other")}})
    project.git("add", "--all")
    assert diff(project, "--staged").changes == ["create b"]


def test_a_shallow_clone_is_deepened_for_a_range_only(project, tmp_path):
    for names in ("a", "ab", "abc"):
        project.commit(queues(*names) | {"data": queue("data", deletion="protect")})
    clone = project.clone(tmp_path / "clone", "--depth", "1")
    clone.write({"gitstate.yaml": HEADER + f"resources: {json.dumps(queues(*'abc'))}"})
    assert diff(clone, status=1).codes() == ["protected"]
    assert clone.git("rev-parse", "--is-shallow-repository") == "true"
    assert diff(clone, "HEAD~1..HEAD").changes == ["create c"]


def test_every_type_s_example_is_no_change_from_itself(project):
    """Each type's rules meet symbols here, in place of the ids and ARNs that they expect."""
    kinds = [kind for kind in resource_types().values() if kind.example]
    for kind in kinds:
        text = HEADER.replace("shop", kind.name.replace(".", "-")) + "resources:\n" + indent(dedent(kind.example), "  ")
        project.write({f"{kind.name}/gitstate.yaml": text})
    project.commit_files({})
    with closing(RememberingRepository(project.path)) as repository:
        commit = repository.commit("HEAD")
        request = Request(Range(commit, commit), Inputs({}, {}))
        for kind in kinds:
            plan = offline_plan(Project.at(repository.at(kind.name), commit, None), request, full_lookback=True)
            assert (plan.changes, plan.diagnostics) == ((), ()), kind.name
