"""Which of a plan's sensitive values are secrets."""

import pytest

from gitstate.terraform.process.plan_json import ShownPlan
from gitstate_aws import AwsProvider


@pytest.mark.parametrize(("provider", "secrets"), [("aws", ["hunter"]), ("other", ["the-arn", "hunter"])])
def test_a_value_that_repeats_one_of_the_providers_identifiers_is_none(provider, secrets):
    after = {"id": "the-id", "arn": "the-arn", "values": ["hunter", "the-arn", "the-id"]}
    record = {"address": "t.a", "mode": "managed", "type": "t", "name": "a", "provider_name": f"example/{provider}"}
    record["change"] = {"actions": ["create"], "after": after, "after_sensitive": {"values": True}}
    shown = ShownPlan({"resource_changes": [record]}, [], {"aws": AwsProvider.terraform()})
    assert sorted(shown.secrets) == sorted(secrets)
