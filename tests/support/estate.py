"""A repository of several projects on the in-memory provider, each in the folder of its name."""

import json

from tests.support.resources import expression


def output(project, name):
    return expression(f"projects['{project}'].{name}")


def config(name, resources=None, **top):
    return {"version": 1, "project": name, "resources": resources or {}} | top


def commit(repository, *configs):
    return repository.commit_files({f"{each['project']}/gitstate.yaml": each for each in configs})


def ship(repository, *configs):
    """Commit them, and apply them in this order."""
    commit(repository, *configs)
    for each in configs:
        repository.reconcile(folder=each["project"])


def stages(repository, *arguments):
    jobs = json.loads(repository.run("affected", *(arguments or ["HEAD~1..HEAD"])).stdout)["include"]
    return [(f"{job['project']}/{job['environment']}", job["stage"]) for job in jobs]
