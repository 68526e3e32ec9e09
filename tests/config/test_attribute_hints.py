"""What an error suggests for an attribute that only Terraform has."""

import re

from gitstate.config import resource_types
from gitstate_aws.terraform.attribute_names import _BY_TYPE


def test_terraforms_attributes_lead_to_ours(project):
    record = {"allow_overwrite": True, "records": ["10.0.0.1"], "tll": 60}
    project.commit(
        {
            "files": {"type": "aws.s3_bucket", "key": {"bucket": "files"}, "properties": {"force_destroy": True}},
            "www": {
                "type": "aws.route53_record",
                "key": {"zone_id": "Z", "name": "a.b", "type": "A"},
                "properties": record,
            },
        }
    )
    found = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    remedies = {re.findall(r"`(\w+)`", each["message"])[0]: each["remedy"] for each in found}
    assert remedies.keys() == {"bucket", "force_destroy", "allow_overwrite", "tll"}
    assert remedies["bucket"] == "Here it is `name`, in the `key`."
    assert "`deletion: force`" in remedies["force_destroy"]
    assert "`adopt: true`" in remedies["allow_overwrite"]
    assert "`ttl`" in remedies["tll"]


def test_each_hint_is_for_a_name_that_its_type_lacks_and_gives_those_that_it_has():
    kinds = resource_types()
    for place, hint in _BY_TYPE.items():
        kind, _, name = f"aws.{place}".rpartition(".")
        ours = {*kinds[kind].key, *kinds[kind].properties}
        assert name not in ours, place
        assert set(re.findall(r"`(\w+)`", hint)) <= {*ours, "key", "for_each"}, place
