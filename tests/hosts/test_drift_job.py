"""The nightly job of a project that deploys with a parameter."""

from tests.hosts.test_arguments import push


def test_it_fails_until_the_parameter_is_given_or_skipped(project, forge, cloud):
    event = push(project, forge, "${{ parameters.image }}", "parameters: [image]")
    event.call("reconcile", "--parameters=image=v1")
    summary = event.call("drift", status=1).summary
    assert "No drift" not in summary and "--skip-parameter image" in summary
    assert "No drift" in event.call("drift", "--arguments=--skip-parameter image").summary
    event.call("drift", "--parameters=image=v2", status=2)
