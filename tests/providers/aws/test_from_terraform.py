"""`discover --from-terraform`."""

import json

import pytest
import yaml

from gitstate.terraform.process.plan_json import resources_in
from tests.providers.aws.estate.recording import replay
from tests.support.project import HEADER

INCLUDE = "include: found.yaml\n"
ARN = "arn:aws:sns:{}:123456789012:{}"


@pytest.fixture
def translate(project, tmp_path):
    def translate(document, *arguments, encoding="utf-8", **options):
        file = tmp_path / "shown.json"
        data = document if isinstance(document, bytes) else (json.dumps(document) + "\r\n").encode(encoding)
        file.write_bytes(data)
        return project.run("discover", "--from-terraform", file, *arguments, **options)

    project.commit_files({"gitstate.yaml": HEADER + INCLUDE})
    return translate


def instance(address, sensitive=(), **values):
    type, name = address.split(".")[-2:]
    mode = "data" if address.startswith("data.") else "managed"
    marks = sensitive if isinstance(sensitive, dict) else dict.fromkeys(sensitive, True)
    return {"address": address, "mode": mode, "type": type, "name": name, "values": values, "sensitive_values": marks}


def state(*instances):
    return {"format_version": "1.0", "values": {"root_module": {"resources": list(instances)}}}


@pytest.mark.long
def test_a_whole_estate_is_adopted_and_nothing_else(project, aws, translate):
    shown = replay(aws)
    aws.client("sqs").create_queue(QueueName="stranger")
    project.commit_files({"gitstate.yaml": f"{HEADER}  west: {{type: aws, region: us-west-2}}\n{INCLUDE}"})
    aws.clear()
    result = translate(shown, encoding="utf-16")
    assert aws.writes == [] and "GetSecretValue" not in [call.operation for call in aws.calls]
    assert "hush" not in result.stdout + result.stderr and "stranger" not in result.stdout

    lines = [line.strip() for line in result.stdout.splitlines()]
    translated = {line.removeprefix("# from ") for line in lines if line.startswith("# from ")}
    missing = {each["address"] for each in resources_in(shown["values"]["root_module"])} - translated
    assert missing == {
        "aws_lb_target_group_attachment.web",
        'aws_route53_record.proof["shop.example"]',
        "aws_s3_bucket_accelerate_configuration.site",
        "aws_secretsmanager_secret_version.login",
    }
    assert all(f"Left out {address}: " in text for address in missing for text in (result.stdout, result.stderr))

    resources = yaml.safe_load(result.stdout)["resources"]
    assert resources["sns_topic_west"]["provider"] == "west" and "provider" not in resources["sns_topic_events"]
    assert resources["worker_pdf_v2_cloudwatch_log_group_this"]["key"] == {"name": "/shop/pdf.v2"}
    assert resources["subnet_public_1"]["properties"]["vpc_id"] == "${{ resources.vpc_main.id }}"
    assert resources["iam_role_app"]["properties"]["managed_policy_arns"] == ["${{ resources.iam_policy_read.arn }}"]
    assert resources["s3_bucket_site"]["properties"]["versioning"] is True
    assert resources["route53_record_names_relative"]["key"]["name"] == "www.shop.example"
    assert resources["security_group_tier_web"]["properties"]["ingress"][0]["from_port"] == 443
    assert [each["type"] for each in resources.values()].count("aws.route") == 2  # one was a block of its table

    project.commit_files({"found.yaml": result.stdout.encode()})
    changes = project.reconcile().document["changes"]
    assert {(change["action"], *change["diff"]) for change in changes} == {("adopt",)}
    assert project.plan().changes == []


def test_what_is_not_translated_says_why(project, aws, translate):
    for region, name, owner in [
        ("us-east-1", "events", None),
        ("us-east-1", "ours", "shop/default"),
        ("us-east-1", "theirs", "blog/default"),
        ("us-east-1", "declared", None),
        ("eu-west-1", "events", None),
    ]:
        tags = [{"Key": "gitstate:owner", "Value": owner}] if owner else []
        aws.client("sns", region).create_topic(Name=name, Tags=tags)
    aws.client("s3").create_bucket(Bucket="shared")
    project.commit({"sns_topic_east": {"type": "aws.sns_topic", "key": {"name": "declared"}, "adopt": True}}, INCLUDE)

    def topic(label, name, region="us-east-1"):
        """As version 5 of the provider records it, with no `region`."""
        return instance(f"aws_sns_topic.{label}", name=name, id=ARN.format(region, name), arn=ARN.format(region, name))

    earlier = state(
        topic("east", "events"),
        topic("far", "events", "eu-west-1"),
        *(topic(name, name) for name in ("ours", "theirs", "declared", "gone")),
        topic("east", "before") | {"deposed_key": "00a1"},
        instance("aws_sns_topic_policy.declared", arn=ARN.format("us-east-1", "declared")),
        instance("aws_s3_bucket_versioning.shared", bucket="shared"),
        instance("aws_route_table_association.edge", gateway_id="igw-1", subnet_id=""),
        instance("random_id.suffix"),
        instance("data.aws_region.here"),
    )
    new = {"address": "aws_sns_topic.new", "mode": "managed", "change": {"actions": ["create"]}}
    plan = {"format_version": "1.2", "prior_state": earlier, "resource_changes": [new]}
    document = translate(plan, "--format", "json", encoding="utf-8-sig").document
    translated, reasons = document["terraform"]["translated"], document["terraform"]["not_translated"]
    east = translated.pop("aws_sns_topic.east")
    assert east.startswith("sns_topic_east_") and [*document["resources"]] == [east, "sns_topic_ours"]
    assert translated == {"aws_sns_topic.declared": "sns_topic_east", "aws_sns_topic.ours": "sns_topic_ours"}
    expected = {
        "aws_route_table_association.edge": "`subnet_id`",
        "aws_s3_bucket_versioning.shared": "aws.s3_bucket that is not in this config",
        "aws_sns_topic.east (deposed 00a1)": "has replaced it",
        "aws_sns_topic.far": "`region: eu-west-1`",
        "aws_sns_topic.gone": "no longer exists",
        "aws_sns_topic.new": "yet to create",
        "aws_sns_topic.theirs": "belongs to blog/default",
        "aws_sns_topic_policy.declared": "already declares",
        "random_id.suffix": "no type for random_id",
    }
    assert [*reasons] == [*expected] and all(expected[address] in why for address, why in reasons.items()), reasons

    aws.fail("GetTopicAttributes")
    denied = translate(earlier, "--type", "aws.sns_topic", "--format", "json", status=1).document
    assert "AccessDenied" in denied["terraform"]["not_translated"]["aws_sns_topic.ours"] and not denied["complete"]
    assert "random_id.suffix" not in denied["terraform"]["not_translated"]


def test_what_terraform_hides_is_not_written(aws, translate):
    statement = {"Effect": "Allow", "Action": "sns:Publish", "Resource": "*", "Principal": "*", "Sid": "hushinside"}
    policy, tags = json.dumps({"Statement": [statement]}), {"Pin": "hush", "Team": "shop"}
    arn = aws.client("sns").create_topic(
        Name="events",
        Attributes={"Policy": policy, "DisplayName": "for hush-random-1"},
        Tags=[{"Key": name, "Value": value} for name, value in tags.items()],
    )["TopicArn"]
    values = {"greeting": "good morning", "link": arn, "seed": "hush-random-1"}
    for name, value in values.items():
        aws.client("ssm").put_parameter(Name=name, Value=value, Type="String")
    shown = state(
        instance("random_password.seed", ["result"], result="hush-random-1"),
        instance("aws_sns_topic.events", {"tags": {"Pin": True}}, name="events", arn=arn, tags=tags),
        instance("aws_sns_topic_policy.events", ["policy"], arn=arn, policy=policy),
        instance("aws_secretsmanager_secret_version.link", ["secret_string"], secret_id="x", secret_string=arn),
        *(instance(f"aws_ssm_parameter.{n}", ["value"], name=n, type="String", value=v) for n, v in values.items()),
    )
    assert "good morning" not in translate(shown).stdout
    result = translate(shown, "--all-values")
    assert "hush" not in result.stdout + result.stderr
    resources = yaml.safe_load(result.stdout)["resources"]
    assert resources["sns_topic_events"]["properties"] == {"tags": {"Team": "shop"}}
    assert set(resources["sns_topic_events"]["ignore"]) == {"display_name", "policy", "tags.Pin"}
    assert resources["ssm_parameter_greeting"]["properties"]["value"] == "good morning"
    assert resources["ssm_parameter_link"]["properties"]["value"] == "${{ resources.sns_topic_events.arn }}"


@pytest.mark.parametrize(
    "document, why",
    [
        (b"PK\x03\x04\x14\x00\x08\x00\xff\xfehush", "is not JSON text"),
        (b'# aws_vpc.main:\nresource "aws_vpc" "hush" {}', "is not JSON: line 1"),
        ({"version": 4, "lineage": "hush", "resources": []}, "is a state file"),
        ({"format_version": "2.0"}, "in format 1"),
        ({"format_version": "1.0", "values": {"root_module": {"resources": ["hush"]}}}, "is not what `show -json`"),
        ({"format_version": "1.0"}, "has no resources"),
    ],
)
def test_another_kind_of_file_gets_a_message(translate, document, why):
    result = translate(document, status=1)
    assert why in result.stderr and "hush" not in result.stderr and result.stdout == ""
