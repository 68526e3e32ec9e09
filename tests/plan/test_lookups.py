from tests.support.shorthand import (
    expression,
    lookup,
    make_network,
    network,
    network_tags,
    parameter,
    parameter_value,
    queue,
)

SHARED = {
    "shared": lookup("vpc", tags={"Name": "company"}),
    "range": parameter("range", expression("resources.shared.cidr_block")),
}


def test_none_or_several(aws, project):
    missing = project.apply(SHARED, status=1)
    assert missing.codes() == ["lookup_not_found"]
    assert "tags.Name=company" in missing.stderr
    ids = [make_network(aws, Name="company") for _ in range(2)]
    several = project.reconcile(status=1)
    assert several.codes() == ["ambiguous_key"]
    assert all(each in several.stderr for each in ids)
    assert aws.writes == []


def test_it_is_never_written_to(aws, project):
    tags = {"Name": "company", "gitstate:owner": "network/prod"}
    vpc_id = make_network(aws, **tags)
    header = "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1, default_tags: {Team: web}}\n"
    project.apply(SHARED, "adopt: network/prod\ndeletion: force", header=header)
    assert parameter_value(aws, "range") == "10.0.0.0/16"
    project.run("destroy", "--yes")
    project.apply({})
    assert [call.operation for call in aws.calls if call.write and call.service == "ec2"] == []
    assert network_tags(aws, vpc_id) == tags


def under_a_new_network(name):
    return {
        "network": network(),
        "group": lookup("security_group", name=name, vpc_id=expression("resources.network.id")),
        "p": parameter("p", expression("resources.group.description")),
    }


def test_under_a_parent_that_this_run_creates(aws, project):
    diff = project.apply(under_a_new_network("default")).change("create", "p")["diff"]
    assert diff["value"] == {"before": None, "after": None, "unknown": True}
    assert parameter_value(aws, "p") == "default VPC security group"
    assert project.reconcile().changes == []
    project.run("destroy", "--yes")
    assert aws.inventory() == []


def test_one_that_the_new_parent_lacks_stops_its_dependents(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    result = project.apply(under_a_new_network("absent"), status=1)
    assert (result.codes(), result.change("create", "p")["status"]) == (["lookup_not_found"], "skipped")


def test_a_missing_one_is_refused_though_what_it_follows_changes(aws, project):
    project.apply({"network": network()})
    aws.clear()
    retagged = under_a_new_network("absent") | {"network": network(tags={"Team": "web"})}
    assert project.apply(retagged, status=1).codes() == ["lookup_not_found"]
    assert aws.writes == []


def test_an_object_that_becomes_a_lookup_is_released(aws, project):
    project.apply({"q": queue()})
    assert project.apply({"q": lookup("sqs_queue", name="orders")}).changes == ["release q"]
    assert project.apply({}).changes == []
    assert aws.inventory() == [("aws.sqs_queue", "orders", None)]
    assert project.apply({"q": queue()}, status=1).codes() == ["conflict"]
