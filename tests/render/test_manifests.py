"""What a rendered chart needs of the Kubernetes provider: `gitstate/stage`, and large files."""

import json

from tests.render.configs import config


def manifests(**stages):
    def manifest(name, stage):
        metadata = {"name": name, "annotations": {} if stage is None else {"gitstate/stage": stage}}
        return json.dumps({"apiVersion": "v1", "kind": "Namespace" if name == "n" else "Service", "metadata": metadata})

    return "\n---\n".join(manifest(*each) for each in stages.items())


def test_objects_of_one_file_follow_its_stage_before(project):
    sources = [{"path": "a.yaml", "depends_on": "k[service/x]"}, "b.yaml"]
    project.write({"gitstate.yaml": config({}, providers={"k": {"type": "kubernetes", "manifests": sources}})})
    project.write({"a.yaml": manifests(d="10", c="9", b=None, a="-1", n=None), "b.yaml": manifests(x=None)})
    graph = project.run("graph", "--format", "json").document["resources"]
    needs = {each["address"][-2]: "".join(other[-2] for other in each["depends_on"]) for each in graph}
    assert needs == {"a": "x", "b": "ax", "c": "bx", "d": "cx", "n": "x", "x": ""}


def test_a_stage_is_a_whole_number(project):
    files = {
        "gitstate.yaml": config({}, providers={"kubernetes": {"manifests": "a.yaml"}}),
        "a.yaml": manifests(a="1.5"),
    }
    project.write(files)
    assert "must be a whole number" in project.run("validate", status=1).stderr


def test_a_file_may_be_as_large_as_a_chart_with_its_definitions(project):
    large = f"{manifests(a=None)}\n# {'x' * 6_000_000}\n"
    project.write({"gitstate.yaml": config({}, providers={"kubernetes": {"manifests": "a.yaml"}}), "a.yaml": large})
    assert "1 resource" in project.run("validate").stdout
