"""A chart's hooks, with the real Helm and a real API server."""

import json

import pytest
import yaml

from tests.render.configs import config, refusal, render, text
from tests.render.test_helm import RECIPE, chart, helm, objects  # noqa: F401

pytestmark = pytest.mark.slow

BOTH = "pre-install,pre-upgrade"


def manifest(kind, name, events=None, weight=None, **rest):
    notes = {"helm.sh/hook": events, "helm.sh/hook-weight": weight}
    metadata = {"name": name, "annotations": {name: value for name, value in notes.items() if value}}
    return yaml.safe_dump(
        {"apiVersion": "batch/v1" if kind == "Job" else "v1", "kind": kind, "metadata": metadata} | rest
    )


def job(name, events, weight=None, image="a", **spec):
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": image}]}
    return manifest("Job", name, events, weight, spec={"template": {"spec": pod}, **spec})


def stages(found):
    return {name: (each["metadata"].get("annotations") or {}).get("gitstate/stage") for name, each in found.items()}


def test_hooks_are_ordered_by_event_weight_and_name(project):
    templates = [
        job("b", BOTH, "10"),
        job("a", "pre-install", "10"),
        job("z", BOTH, "9"),
        manifest("ServiceAccount", "zz", f"{BOTH},post-install", "9"),
        manifest("ConfigMap", "first", "pre-upgrade", "-5"),
        manifest("ConfigMap", "plain"),
        job("check", "post-install,post-upgrade", "-99"),
    ]
    found = stages(objects(project, chart("edge", *templates)))
    assert found == {"first": "-5", "zz": "-4", "z": "-3", "a": "-2", "b": "-1", "plain": None, "check": "1"}


@pytest.mark.parametrize(
    ("template", "choice", "stage"),
    [
        (job("m", "post-install,pre-upgrade"), "before", {"m": "-1"}),
        (job("m", "post-upgrade"), "after", {"m": "1"}),
        (manifest("Pod", "m", BOTH), "skip", {}),
    ],
)
def test_a_hook_that_one_file_can_not_express_needs_a_choice(project, template, choice, stage):
    files = chart("edge", template, manifest("ConfigMap", "plain"))
    (problem,) = refusal(project, {"out.yaml": RECIPE}, files).document["diagnostics"]
    assert problem["code"] == "hook_unclear" and problem["remedy"].endswith(f"hooks: {json.dumps({'m': choice})}")
    assert refusal(project, {"out.yaml": RECIPE | {"hooks": {"n": choice}}}).codes() == ["unknown_hook"]
    assert stages(objects(project, hooks={"m": choice})) == {"plain": None} | stage
    assert not stage or stages(objects(project, hooks={"m": "with"}))["m"] == "0"


@pytest.mark.parametrize(
    "metadata",
    ["", "metadata:", "metadata: {}", "metadata: {name: a}", "metadata:\n      annotations:\n      name: a"],
)
def test_a_jobs_text_is_edited_however_it_is_written(project, metadata):
    template = job("m", BOTH, ttlSecondsAfterFinished=0).replace("  template:\n", f"  template:\n    {metadata}\n")
    spec = objects(project, chart("edge", template))["m"]["spec"]
    assert list(spec["template"]["metadata"]["annotations"]) == ["render.gitstate/release"]
    assert spec["template"]["spec"]["restartPolicy"] == "Never" and spec["ttlSecondsAfterFinished"] is None


def test_a_migration_gates_each_release_and_runs_once_for_it(project, cluster):
    def commit(version):
        seed = job("seed", "pre-install", "-1", version).replace(
            "metadata:\n", f"metadata:\n  labels: {{a: {version}}}\n"
        )
        hooks = [seed, job("migrate", BOTH, ttlSecondsAfterFinished=0)]
        project.write(chart("edge", *hooks, manifest("ConfigMap", version), manifest("Namespace", "hooks")))
        render(project)
        project.commit_files({})

    def finish(name):
        at = "2020-01-01T00:00:00Z"
        conditions = [{"type": each, "status": "True"} for each in ("SuccessCriteriaMet", "Complete")]
        status = {"conditions": conditions, "startTime": at, "completionTime": at, "succeeded": 1}
        cluster.patch(f"jobs/hooks/{name}/status", {"status": status})

    def present():
        return [name for name in ("v1", "v2") if cluster.get(f"configmaps/hooks/{name}")]

    provider = {"type": "kubernetes", "manifests": [{"path": "out.yaml", "timeout": "3s"}]}
    project.write(
        {"gitstate.yaml": config({"out.yaml": RECIPE | {"namespace": "hooks"}}, providers={"east": provider})}
    )
    commit("v1")
    for name in ("seed", "migrate"):
        assert f"hooks/{name} to be ready" in project.reconcile(status=1).stdout and present() == []
        assert cluster.names("jobs/hooks") == ["migrate", "seed"][name == "seed" :]
        finish(name)
    project.reconcile()
    assert present() == ["v1"] and project.plan("HEAD..HEAD").changes == []

    commit("v2")
    result = project.reconcile(status=1)
    assert [each for each in result.changes if "job" in each] == [
        "update east[job.batch/hooks/seed]",
        "replace east[job.batch/hooks/migrate]",
    ]
    assert present() == ["v1"], "nothing is made or deleted before the migration ends"
    finish("migrate")
    project.reconcile()
    assert present() == ["v2"] and "image: v2" in text(project, "out.yaml")
