"""Root modules in Terraform's JSON syntax, as generators write them."""

import json

import pytest

from tests.terraform.estate import CONFIG, apply


def stack(*topics):
    resources = {
        name: {
            "//": {"metadata": {"path": f"shop/{name}", "uniqueId": name}},
            "name": f'${{lower("{name.upper()}")}}-${{var.stage}}',
            "provider": "aws.west",
            "tags": {"Note": 'say "$${hi}"\n' if name == "odd" else "${local.note}", "${var.stage}": "yes"},
            "lifecycle": {"ignore_changes": ["display_name"]},
        }
        for name in topics
    }
    provider = {"region": "us-west-2", "skip_metadata_api_check": True, "default_tags": [{"tags": {"Team": "a"}}]}
    return {
        "//": {"metadata": {"backend": "s3", "stackName": "shop"}},
        "terraform": {"backend": {"s3": {"bucket": "nowhere"}}, "required_providers": {"aws": {"source": "aws"}}},
        "provider": {"aws": [{**provider, "alias": "west"}]},
        "variable": {"stage": {"type": "string", "default": "dev"}},
        "locals": {"note": "%{ if true }a \\ b%{ endif }"},
        "resource": {
            "aws_sns_topic": resources,
            "aws_vpc": {"keyless": {"provider": "aws.west", "cidr_block": "10.0.0.0/16", "tags": {"A": "b"}}},
        },
    }


@pytest.mark.long
def test_generated_code_is_made_found_again_and_removed(project, warm, aws):
    project.commit_files({"gitstate.yaml": CONFIG, "cdk.tf.json": json.dumps(stack("odd", "plain"), indent=2)})
    apply(project)
    sns = aws.client("sns", "us-west-2")
    tags = [sns.list_tags_for_resource(ResourceArn=each["TopicArn"])["Tags"] for each in sns.list_topics()["Topics"]]
    assert sorted(tag["Value"] for each in tags for tag in each if tag["Key"] == "Note") == ["a \\ b", 'say "${hi}"\n']
    project.commit_files({"cdk.tf.json": json.dumps(stack("odd"))})
    assert apply(project).changes == ["delete aws_sns_topic.plain"]
    assert [each["TopicArn"].rpartition(":")[2] for each in sns.list_topics()["Topics"]] == ["odd-dev"]
