"""The `kustomize` renderer, with the real program."""

import pytest
import yaml

from tests.render.configs import config, printing, problems, refusal, render, text
from tests.support.programs import require

pytestmark = pytest.mark.slow

TARGETS = {"out.yaml": {"kustomize": "overlays/prod"}}
OVERLAY = "overlays/prod/kustomization.yaml"
SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
PATCH = "- {op: add, path: /spec, value: {type: NodePort}}\n"
FILES = {
    OVERLAY: {
        "resources": ["../../base"],
        "components": ["../../parts/config"],
        "transformers": ["plugin.yaml"],
    },
    "overlays/prod/plugin.yaml": {
        "apiVersion": "builtin",
        "kind": "PatchTransformer",
        "metadata": {"name": "port"},
        "path": "patches/port.yaml",
        "target": {"kind": "Service"},
    },
    "overlays/prod/patches/port.yaml": PATCH,
    "base/kustomization.yml": "resources: [web.yaml]\n",
    "base/web.yaml": SERVICE,
    "parts/config/Kustomization": "kind: Component\nconfigMapGenerator: [{name: app, files: [app=app.ini]}]\n",
    "parts/config/app.ini": "a = 1\nb = 2\n",
}


@pytest.fixture(autouse=True)
def kustomize():
    require("kustomize")


def objects(project):
    render(project)
    return {each["kind"]: each for each in yaml.safe_load_all(text(project, "out.yaml"))}


def test_the_inputs_are_the_files_that_the_overlay_leads_to(project):
    project.write({"gitstate.yaml": config(TARGETS), **FILES})
    found = objects(project)
    assert found["Service"]["spec"] == {"type": "NodePort"} and found["ConfigMap"]["data"] == {"app": "a = 1\nb = 2\n"}
    project.write({"overlays/dev/kustomization.yaml": "", "base/README.md": ""})
    assert problems(project) == []
    for path in FILES:
        project.write({path: text(project, path) + "\n"})
        assert problems(project) == ["target_stale"], path
        project.write(FILES)


def test_crlf_and_a_bom_give_the_same_output(project):
    project.write({"gitstate.yaml": config(TARGETS), **FILES})
    expected = objects(project)
    project.write({path: ("\ufeff" + text(project, path)).replace("\n", "\r\n").encode() for path in FILES})
    assert objects(project) == expected


def test_a_binary_input_keeps_its_bytes(project):
    project.write({"gitstate.yaml": config(TARGETS), **FILES, "parts/config/app.ini": b"\xff\r\n"})
    assert objects(project)["ConfigMap"]["binaryData"] == {"app": "/w0K"}


def test_a_base_may_be_a_link_to_another_target(project):
    targets = TARGETS | {"made/web.yaml": printing(SERVICE)}
    project.write({"gitstate.yaml": config(targets), OVERLAY: "resources: [base]"})
    project.write({"made/kustomization.yaml": "resources: [web.yaml]"})
    (project.path / "overlays/prod/base").symlink_to("../../made")
    assert list(objects(project)) == ["Service"] and problems(project) == []


def test_an_overlay_can_drop_a_charts_secret(project):
    require("helm")
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
    overlay = {
        "helmGlobals": {"chartHome": "charts"},
        "helmCharts": [{"name": "edge", "releaseName": "edge"}],
        "patches": [{"patch": secret + "$patch: delete"}],
    }
    chart = {
        "Chart.yaml": "{apiVersion: v2, name: edge, version: 1.0.0}",
        "values.yaml": "a: 1",
        "templates/web.yaml": SERVICE,
        "templates/db.yaml": secret + "stringData:\n  a: x{{ randAlpha 9 }}",
    }
    project.write({f"overlays/prod/charts/edge/{name}": content for name, content in chart.items()})
    project.write({"gitstate.yaml": config(TARGETS), OVERLAY: overlay})
    assert list(objects(project)) == ["Service"]
    project.write({"overlays/prod/charts/edge/values.yaml": "a: 2"})
    assert problems(project) == ["target_stale"]


@pytest.mark.parametrize(
    ("overlay", "code", "words"),
    [
        ("secretGenerator: [{name: db, literals: [password=hunter2]}]", "output_holds_secret", "secretGenerator"),
        ("configMapGenerator: [{name: db, envs: [.env]}]", "renderer_failed", "git does not ignore"),
        ("resources: [../../out.yaml]", "cycle", "reads this target"),
        ("resources: [.]", "renderer_failed", "cycle"),
        ("resources: []\nnamespace: a", "empty_output", "printed nothing"),
    ],
)
def test_refused_overlays(project, overlay, code, words):
    result = refusal(project, TARGETS, {OVERLAY: overlay, ".gitignore": ".env", "overlays/prod/.env": "a=hunter2"})
    assert result.codes() == [code] and words in result.stdout
    assert "hunter2" not in result.stdout and "aHVudGVyMg" not in result.stdout


def test_a_remote_base_out_of_reach_does_not_stop_a_commit(project, tmp_path):
    (upstream := type(project).init(tmp_path / "bases.git")).commit_files(
        {"kustomization.yaml": "configMapGenerator: [{name: a, literals: [a=b]}]"}
    )
    overlay = {"prod/kustomization.yaml": {"resources": [f"{upstream.path.as_uri()}?ref=main"]}}
    project.write({"gitstate.yaml": config({"out.yaml": {"kustomize": "prod"}}), **overlay})
    render(project)
    project.git("add", "--all")
    upstream.path.rename(tmp_path / "away")
    assert render(project, "--check", "--staged").codes("warning") == ["renderer_failed"]
    assert render(project, "--check", status=1).codes() == ["renderer_failed"]
