"""The project that the examples in ci/ are run on."""

from tests.support.resources import queue

ENVIRONMENTS = 'environments: {dev: {}, prod: {}, "pr-*": {}}'


def commit_queues(project, *names, **options):
    return project.commit({name: queue(f"{name}-${{{{ environment }}}}") for name in names}, ENVIRONMENTS, **options)
