"""A request with a preview, from its first push to its end, where every job has a new shallow clone."""

from itertools import count

import pytest

from tests.support.memory.resources import box
from tests.support.resources import ref

HEADER = "version: 1\nproject: shop\nenvironments: {prod: null, 'pr-*': null}\n"


def resources(*names):
    def pin(name):
        return {"type": "memory.pin", "key": {"name": name + "-${{ environment }}", "parent": ref("zone")}}

    zone = {"type": "memory.box", "key": {"name": "zone"}, "lookup": True}
    return {"zone": zone, "own": box("${{ environment }}")} | {name: pin(name) for name in names}


@pytest.mark.parametrize("way", ["merge", "squash", "rebase"])
def test_a_preview_is_amended_merged_destroyed_and_reverted(project, cloud, remote, tmp_path, way):
    jobs = count()

    def job(branch):
        project.git("push", "--quiet", "--force", "origin", branch)
        remote.git("gc", "--quiet", "--prune=now")
        return remote.clone(tmp_path / f"job{next(jobs)}", "--depth=1", f"--branch={branch}")

    cloud.plant("memory.box", {"name": "zone"}, {"note": ""}, "other/prod", stranger=True)
    project.commit(resources("www"), header=HEADER)
    job("main").reconcile("--env=prod")
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(resources("www", "tpyo"), header=HEADER)
    job("feature").reconcile("--env=pr-1")
    project.git("reset", "--quiet", "--hard", "main")
    project.commit(resources("www", "api"), header=HEADER)
    assert job("feature").reconcile("--env=pr-1").changes == ["create api", "delete tpyo"]

    project.git("switch", "--quiet", "main")
    project.commit_files({"README": "meanwhile"})
    if way == "rebase":
        project.git("cherry-pick", "feature")
    else:
        project.git("merge", "--quiet", "--no-commit", "--squash" if way == "squash" else "--no-ff", "feature")
        project.commit_files({})
    project.git("push", "--quiet", "origin", ":feature")
    assert job("main").reconcile("--env=prod").changes == ["create api"]
    job("main").run("destroy", "--env=pr-1", "--yes")
    assert set(cloud.owners()) == {"zone", "prod", "www-prod", "api-prod"}
    project.git("revert", "--no-edit", "--mainline=1", "HEAD")
    assert job("main").reconcile("--env=prod").changes == ["delete api"]
