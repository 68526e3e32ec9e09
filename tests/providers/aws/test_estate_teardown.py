"""A dry run of `destroy --all`, where one project has objects inside another's."""

import pytest

from tests.providers.aws.scenario import named
from tests.providers.aws.test_edge import ZONE, item, put, record
from tests.support.project import HEADER

pytestmark = pytest.mark.slow


def test_what_a_consumer_would_delete_first_is_no_data(aws, project):
    shared = ZONE | {"group": named("security_group", "shared")}
    key = {"security_group_id": "${{ resources.group.id }}", "type": "ingress", "protocol": "tcp", "from_port": 443}
    inside = {
        **{name: {"type": each["type"], "key": each["key"], "lookup": True} for name, each in shared.items()},
        "www": record("www.shop.example", "A", "192.0.2.1"),
        "rule": {"type": "aws.security_group_rule", "key": key | {"cidr_block": "10.0.0.0/8"}},
    }
    project.commit(shared, header=HEADER.replace("shop", "base"), path="base/gitstate.yaml")
    project.commit(inside, header=HEADER.replace("shop", "web"), path="web/gitstate.yaml")
    project.run("reconcile", "--all", "--yes")
    aws.clear()
    assert "holds" not in project.run("destroy", "--all", "--dry-run").stderr

    put(aws, item("theirs.shop.example", "A", "192.0.2.2"))
    refused = project.run("destroy", "--all", "--dry-run", status=1).stderr
    assert "zone: aws.route53_zone" in refused and "group: aws.security_group" not in refused
    assert aws.writes == []
