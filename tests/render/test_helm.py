"""The `helm` renderer, with the real program."""

import functools
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml

from tests.render.configs import config, problems, refusal, render, statuses, text
from tests.support.programs import require

pytestmark = pytest.mark.slow

RECIPE = {"helm": "charts/edge", "release": "edge", "namespace": "edge"}
CRD = """\
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gates.render.example.com}
    spec:
      group: render.example.com
      scope: Cluster
      names: {kind: Gate, plural: gates}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
    """


@pytest.fixture(autouse=True)
def helm(tmp_path, monkeypatch):
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"HELM_{name}_HOME", str(tmp_path / "helm" / name))
    return require("helm")


def config_map(name, metadata="", value="a"):
    return f"apiVersion: v1\nkind: ConfigMap\ndata:\n  é: {value}\nmetadata:\n  name: {name}\n  {metadata}\n"


def chart(name, *templates, version="1.0.0", **more):
    files = {f"charts/{name}/templates/{number}.yaml": template for number, template in enumerate(templates)}
    return files | {f"charts/{name}/Chart.yaml": {"apiVersion": "v2", "name": name, "version": version, **more}}


def local(name):
    return {"name": name, "version": "1.0.0", "repository": f"file://../{name}"}


def objects(project, files=None, **fields):
    recipe = {name: value for name, value in (RECIPE | fields).items() if value}
    project.write({"gitstate.yaml": config({"out.yaml": recipe}), **(files or {})})
    render(project)
    return {each["metadata"]["name"]: each for each in yaml.safe_load_all(text(project, "out.yaml"))}


def test_values_apply_in_order_and_are_inputs(project):
    files = chart("edge", config_map("{{ .Release.Name }}", value="{{ .Values.a }}{{ .Values.b }}"))
    files |= {"base.yaml": "a: x\nb: y", "-prod, eu.yaml": "b: z"}
    assert objects(project, files, values=["base.yaml", "-prod, eu.yaml"], release=None)["edge"]["data"] == {"é": "xz"}
    project.write({"README.md": "more"})
    assert problems(project) == []
    project.write({"base.yaml": "a: w"})
    assert problems(project) == ["target_stale"]


def test_each_object_is_in_the_releases_namespace(project):
    templates = {
        "bare": config_map("bare"),
        "empty": config_map("empty", "namespace: {{ .Values.none }}"),
        "own": config_map("own", "namespace: other"),
        "flow": '{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "flow"}}',
        "role": "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: role}",
        "gate": "apiVersion: render.example.com/v1\nkind: Gate\nmetadata: {name: gate}",
    }
    found = objects(project, chart("edge", *templates.values()) | {"charts/edge/crds/gate.yaml": CRD}, namespace="123")
    assert {name: each["metadata"].get("namespace") for name, each in found.items()} == {
        **dict.fromkeys(["bare", "empty", "flow"], "123"),
        **dict.fromkeys(["role", "gate", "gates.render.example.com"]),
        "own": "other",
    }


def test_with_no_namespace_the_objects_stay_together(project, monkeypatch):
    monkeypatch.setenv("HELM_NAMESPACE", "mine")
    assert objects(project, chart("edge", config_map("a")), namespace=None)["a"]["metadata"] == {"name": "a"}
    files = chart("edge", config_map("a"), config_map("b", "namespace: {{ .Release.Namespace }}"))
    assert [each["metadata"]["namespace"] for each in objects(project, files, namespace=None).values()] == 2 * [
        "default"
    ]


def test_only_hooks_that_deploy_are_kept(project):
    events = ["test", "pre-delete", "post-rollback", "pre-install", "post-delete, post-upgrade"]
    hooks = [config_map(f"h{number}", f"annotations: {{helm.sh/hook: '{each}'}}") for number, each in enumerate(events)]
    assert sorted(objects(project, chart("edge", *hooks))) == ["h3", "h4"]
    assert render(project).codes("warning") == ["hooks_left_out"]


def test_local_dependencies_are_inputs_and_an_old_package_is_not_used(project, helm):
    files = chart("edge", dependencies=[local("mid")]) | chart("mid", dependencies=[local("base")])
    project.write(files | chart("base", config_map("base", value="old")))
    for name in ("mid", "edge"):
        subprocess.run([helm, "dependency", "build", project.path / "charts" / name], check=True, capture_output=True)
    assert objects(project)["base"]["data"] == {"é": "old"}
    project.write(chart("base", config_map("base", value="new")))
    assert problems(project) == ["target_stale"]
    assert objects(project)["base"]["data"] == {"é": "new"}
    project.write(chart("base", version="2.0.0"))
    assert "charts/base doesn't have the version" in render(project, status=1).stdout


def test_a_dependency_from_a_repository_is_fetched_unless_its_package_is_there(project, helm, tmp_path):
    project.write(chart("far", config_map("far")) | {".gitignore": "*.tgz"})
    (served := tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for command in (["package", project.path / "charts/far"], ["repo", "index", "."]):
            subprocess.run([helm, *command], cwd=served, check=True, capture_output=True)
        far = {"name": "far", "version": "1.0.0", "repository": f"http://127.0.0.1:{server.server_port}"}
        assert list(objects(project, chart("edge", dependencies=[far]))) == ["far"]
        server.shutdown()
    assert not (project.path / "charts/edge/charts").exists()
    project.git("add", "--all")
    assert render(project, "--check", "--staged").codes("warning") == ["renderer_failed"]
    assert render(project, "--check", status=1).codes() == ["renderer_failed"]
    project.write({"charts/edge/charts/far-1.0.0.tgz": (served / "far-1.0.0.tgz").read_bytes()})
    assert statuses(render(project, "--check")) == {"out.yaml": "unchanged"}


SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: hunter2%s\n"


@pytest.mark.parametrize(
    ("template", "codes", "words"),
    [
        (SECRET % "", ["output_holds_secret"], "db (password)"),
        (SECRET % "{{ randAlphaNum 9 }}", ["output_holds_secret", "output_differs"], "edge/templates/0.yaml"),
        (config_map("a", value='hunter2{{ (genCA "a" 1).Key | b64enc }}'), ["output_differs"], "genCA"),
        (config_map("a", value="{{ now | unixEpoch }}"), ["output_differs"], "now"),
        ("{{ if false }}a{{ end }}# nothing", ["empty_output"], "printed nothing"),
        ('{{ required "set the host" .Values.host }}', ["renderer_failed"], "set the host"),
    ],
)
def test_refused_charts(project, template, codes, words):
    result = refusal(project, {"out.yaml": RECIPE}, chart("edge", template))
    assert result.codes() == codes and words in result.stdout and "hunter2" not in result.stdout + result.stderr


def test_a_rendered_chart_is_applied_and_pruned(project, cluster):
    def commit(*templates):
        project.write(chart("edge", *templates) | {"charts/edge/crds/gate.yaml": CRD})
        render(project)
        project.commit_files({})
        return sorted(project.reconcile().changes)

    recipe = RECIPE | {"namespace": "rendered"}
    project.write({"gitstate.yaml": config({"k8s/edge.yaml": recipe}, providers={"kubernetes": {"manifests": "k8s"}})})
    project.write({"k8s/space.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: rendered}"})
    plain = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n"
    assert len(commit(plain % "a", plain % "b", plain % "c" + "  annotations: {helm.sh/resource-policy: keep}")) == 5
    assert commit(plain % "a", "", "") == [
        "delete kubernetes[configmap/rendered/b]",
        "release kubernetes[configmap/rendered/c]",
    ]
    assert [name for name in "abc" if cluster.get(f"configmaps/rendered/{name}")] == ["a", "c"]
