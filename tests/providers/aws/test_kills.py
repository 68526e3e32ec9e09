"""A process that is killed after each of its writes."""

import itertools
import signal

import pytest

from tests.support.resources import (
    OURS,
    bucket,
    group,
    stack,
    subnet,
    table,
    vpc,
)

PATIENCE = 120
RULE = [{"protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": ["10.0.0.0/8"]}]
FIRST = stack(
    net=vpc("shop", enable_dns_hostnames=True),
    firewall=group("web", ingress=RULE),
    files=bucket("files", versioning=True),
    data=table("data"),
)
REKEYED = FIRST | {
    "net": vpc("store", enable_dns_hostnames=True),
    "firewall": group("web-2", ingress=RULE),
    "web": subnet("web-2", availability_zone="us-east-1f"),
    "files": bucket("files-2", versioning=True),
}
FIRST["web"] = subnet("web", availability_zone="us-east-1a")


def names_in(resources):
    keys = [(item["type"], item["key"]) for item in resources.values()]
    return sorted((type, key.get("name") or key["tags"]["Name"], OURS) for type, key in keys)


@pytest.mark.parametrize(
    ("before", "after", "fewest_writes"),
    [({}, FIRST, 11), (FIRST, REKEYED, 12), (FIRST, {}, 7)],
    ids=["create", "re-key", "teardown"],
)
@pytest.mark.long
def test_after_a_kill_at_any_write_the_same_command_converges(project, aws, remote, before, after, fewest_writes):
    command = ["reconcile", "HEAD~1..HEAD", "--yes", "--allow-mass-delete", "--parallelism", "1"]
    base, head = project.commit(before), project.commit(after)
    project.git("push", "--quiet", "origin", "main")
    for fatal in itertools.count(1):
        aws.reset()
        remote.lose_refs()
        project.reconcile(f"{base}..{base}")
        aws.clear()
        process = project.spawn(*command)
        aws.after = lambda call, process=process, fatal=fatal: (
            call.write and len(aws.writes) == fatal and process.kill()
        )
        process.communicate(timeout=PATIENCE)
        aws.heal()
        if process.returncode != -signal.SIGKILL:
            break
        killed_after = aws.writes[-1]
        project.run(*command)
        assert (aws.inventory(), aws.refusals) == (names_in(after), []), killed_after
        assert project.plan().changes == [], killed_after
    assert (process.returncode, remote.git("rev-parse", "refs/gitstate/applied/shop/default")) == (0, head)
    assert fatal > fewest_writes


def test_a_killed_runs_object_that_reads_still_miss_is_not_duplicated(project, aws):
    project.commit({"net": vpc("shop"), "web": subnet("web")})
    aws.lag("CreateVpc", reads=1)
    aws.after = lambda call: call.operation == "CreateVpc" and process.kill()
    process = project.spawn("reconcile", "--yes")
    process.communicate(timeout=PATIENCE)
    aws.after = None
    assert project.reconcile().changes == ["create net", "create web"]
    assert aws.inventory() == [("aws.subnet", "web", OURS), ("aws.vpc", "shop", OURS)]
