"""DNS, certificates and distributions."""

from __future__ import annotations

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws.resources.edge import dns
from gitstate_aws.resources.edge.acm_certificate import Certificate
from gitstate_aws.resources.edge.cloudfront_distribution import Distribution
from gitstate_aws.resources.edge.route53_zone import Zone
from gitstate_aws.terraform.entries import id_from, outputs, same, tagged
from gitstate_aws.terraform.lookups import RelativeRecord


def _record(attributes: Values, live: Live) -> Values:
    parts = [dns.zone_id(attributes["zone_id"]), attributes.get("name", "").lower(), attributes["type"]]
    return {"id": "_".join([*parts, *filter(None, [attributes.get("set_identifier")])]), "fqdn": live.outputs["fqdn"]}


TYPES = {
    "aws_acm_certificate_validation": TerraformType(
        Certificate,
        by_id="certificate_arn",
        part="validation",
        exists=lambda attributes, certificate: certificate.outputs["status"] == "ISSUED",
        lingers=lambda certificate: True,
        seed=id_from("certificate_arn"),
        becomes="validation_method",
    ),
    "aws_cloudfront_distribution": tagged(Distribution, "domain_name", "hosted_zone_id"),
    "aws_route53_record": TerraformType(
        RelativeRecord, same(*RelativeRecord.key), seed=_record, marked=False, parent=("zone_id", Zone)
    ),
    "aws_route53_zone": TerraformType(
        Zone,
        {"name": "name", "vpc_id": "vpc.0.vpc_id"},
        seed=outputs("arn", "zone_id"),
        force="force_destroy",
        is_unfinished=lambda written, zone: not (zone.owner or zone.properties["tags"]),
    ),
}
