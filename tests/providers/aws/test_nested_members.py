"""Edits to the members of a record that AWS may fill in. A launch template stands for every such type."""

from dataclasses import replace

import pytest

from gitstate.values.compare import meets
from gitstate_aws import AwsProvider
from tests.providers.aws.scenario import assert_settled, named

pytestmark = pytest.mark.slow


def template(ignore=(), **properties):
    return {"it": named("launch_template", "web", image_id="ami-12c6146b", **properties) | {"ignore": list(ignore)}}


def disk(**members):
    return {"block_device_mappings": [{"device_name": "/dev/xvda", "ebs": {"volume_size": 20, **members}}]}


def newest(aws):
    reply = aws.client("ec2").describe_launch_template_versions(LaunchTemplateName="web", Versions=["$Latest"])
    return reply["LaunchTemplateVersions"][0]["LaunchTemplateData"]


def by_hand(aws, **data):
    aws.client("ec2").create_launch_template_version(LaunchTemplateName="web", LaunchTemplateData=newest(aws) | data)


@pytest.mark.parametrize(
    ("name", "sent"), [("delete_on_termination", "DeleteOnTermination"), ("encrypted", "Encrypted")]
)
def test_false_is_sent_when_it_is_added_and_no_longer_when_it_is_dropped(aws, project, name, sent):
    project.apply(template(**disk()))
    assert project.apply(template(**disk(**{name: False}))).changes == ["update it"]
    assert newest(aws)["BlockDeviceMappings"][0]["Ebs"] == {"VolumeSize": 20, sent: False}
    assert_settled(aws, project)
    assert project.apply(template(**disk())).changes == ["update it"]
    assert newest(aws)["BlockDeviceMappings"][0]["Ebs"] == {"VolumeSize": 20}
    assert_settled(aws, project)


def test_a_disk_that_would_go_with_its_instance_again_is_drift(aws, project):
    project.apply(template(**disk(delete_on_termination=False)))
    by_hand(aws, BlockDeviceMappings=[{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 20}}])
    assert project.reconcile().changes == ["update it"]


@pytest.mark.parametrize("ignore", [[], ["metadata_options.http_put_response_hop_limit"]])
def test_a_member_is_dropped_whatever_became_of_its_neighbour_and_across_a_skipped_run(aws, project, ignore):
    project.apply(template(ignore, metadata_options={"http_put_response_hop_limit": 1, "http_tokens": "optional"}))
    by_hand(aws, MetadataOptions={"HttpPutResponseHopLimit": 3, "HttpTokens": "optional"})
    after = {"metadata_options": {"http_put_response_hop_limit": 1 if ignore else 3}}
    project.commit(template(ignore, **after))
    assert project.apply(template(ignore, **after), "# and nothing else").changes == ["update it"]
    assert newest(aws)["MetadataOptions"] == {"HttpPutResponseHopLimit": 3}
    assert_settled(aws, project)


def test_a_member_that_came_from_a_secret_is_dropped(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_GROUP", "hunter-group")
    project.apply(template(placement={"tenancy": "default", "group_name": "${{ secrets.GROUP }}"}))
    assert project.apply(template(placement={"tenancy": "default"})).changes == ["update it"]
    assert newest(aws)["Placement"] == {"Tenancy": "default"}


def test_diff_and_a_saved_plan_have_such_an_edit_too(aws, project, tmp_path):
    project.apply(template(**disk(iops=3000)))
    project.commit(template(**disk(encrypted=False)))
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json").changes == ["update it"]
    project.run("plan", "HEAD~1..HEAD", "--out", file := tmp_path / "plan.json")
    assert project.run("apply", file, "--yes", "--format", "json").changes == ["update it"]
    assert newest(aws)["BlockDeviceMappings"][0]["Ebs"] == {"VolumeSize": 20, "Encrypted": False}


def test_a_dropped_record_is_reset_though_what_it_had_fits_its_default(aws, project, monkeypatch):
    specs = AwsProvider.type_named("aws.launch_template").properties
    monkeypatch.setitem(specs, "metadata_options", replace(specs["metadata_options"], default={}))
    project.apply(template(metadata_options={"http_put_response_hop_limit": 3}))
    by_hand(aws, MetadataOptions={"HttpPutResponseHopLimit": 3, "HttpEndpoint": "enabled"})  # as AWS fills it in
    assert project.apply(template()).changes == ["update it"]
    assert not newest(aws).get("MetadataOptions")
    assert_settled(aws, project)


@pytest.mark.parametrize(
    ("kind", "name", "hollow", "real"),
    [
        ("backup_selection", "condition", {"string_like": []}, {"string_like": [{"key": "a", "value": "b"}]}),
        (
            "lambda_alias",
            "routing_config",
            {"additional_version_weights": {}},
            {"additional_version_weights": {"2": 1}},
        ),
        ("lambda_function_url", "cors", {}, {"allow_origins": ["*"]}),
    ],
)
def test_an_empty_record_is_none_where_aws_takes_it_so(kind, name, hollow, real):
    spec = AwsProvider.type_named(f"aws.{kind}").properties[name]
    assert (meets(spec, None, hollow), meets(spec, real, hollow), meets(spec, None, real)) == (True, False, False)
