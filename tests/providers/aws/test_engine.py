"""What the engine of declared types does with replies that no emulator gives."""

from dataclasses import replace

import botocore.session
import pytest
from botocore.stub import Stubber

from gitstate.sdk import Query, Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.declared import Sighting, member
from gitstate_aws.declared.extraction import extracted
from tests.providers.aws.scenario import OURS


@pytest.fixture
def connection(aws):
    return AwsProvider.connect({"region": "us-east-1"}, Runtime(lag=0))


def test_one_missing_name_does_not_hide_the_rest_of_its_batch(connection):
    domains = AwsProvider.type_named("aws.opensearch_domain")(connection)
    found = {"DomainId": "1", "DomainName": "here", "ARN": "arn:aws:es:us-east-1:1:domain/here", "ClusterConfig": {}}
    with Stubber(domains.api.transport.boto) as stub:
        for names in (["gone", "here"], ["gone"]):
            stub.add_client_error(
                "describe_domains", "ResourceNotFoundException", expected_params={"DomainNames": names}
            )
        stub.add_response("describe_domains", {"DomainStatusList": [found | {"Deleted": True}]})
        stub.add_client_error("list_tags", "ValidationException", "Invalid ARN. Domain not found.")  # it is just going
        answers = domains.find([Query({"name": "gone"}), Query({"name": "here"})])
    assert [[live.id for live in lives] for lives in answers] == [[], ["here"]]


def test_a_list_with_no_paginator_is_followed_by_its_marker(connection):
    iam = connection.client("iam")
    with Stubber(iam.transport.boto) as stub:
        stub.add_response("list_service_specific_credentials", {"IsTruncated": True, "Marker": "next"}, {})
        stub.add_response("list_service_specific_credentials", {}, {"Marker": "next"})
        assert len(list(iam.pages("ListServiceSpecificCredentials"))) == 2


def test_a_put_that_follows_an_adoption_keeps_the_new_mark(connection):
    rules = AwsProvider.type_named("aws.cloudwatch_event_rule")(connection)
    document = {"Name": "nightly", "Tags": [{"Key": "team", "Value": "shop"}]}
    live = replace(rules.described(Sighting(document, {}), {"team": "shop"}, {}), owner=OURS)
    assert rules.updates[0].body(rules, live, {}, {})["Tags"] == {"team": "shop", "gitstate:owner": OURS}


def test_members_can_be_picked_from_a_lists_items():
    class Picking(AwsProvider.type_named("aws.cloudwatch_log_metric_filter")):
        properties = {"metrics": member("metricTransformations", "Its metrics.", picks={"name": "metricName"})}

    found = extracted(Picking, botocore.session.get_session(), {"members": {}, "records": {}}, {})
    assert found["members"]["metrics"] == {"type": "list", "of": {"type": "record", "of": "metrics"}}
    assert list(found["records"]["metrics"]) == ["metricName"]
