from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Permissions, Span, Values
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Read, keyed

# Shield takes a check's ARN and shows its id. It exists in this partition alone.
_CHECKS = "HealthCheckIds[].{Check: @, HealthCheckArn: join('', ['arn:aws:route53:::healthcheck/', @])}"


class HealthCheckAssociation(DeclaredType):
    name = "aws.shield_protection_health_check_association"
    doc = "Lets Shield Advanced use a Route 53 health check to tell an attack sooner."
    example = """\
up:
  type: aws.route53_health_check
  key: {tags: {Name: shop}}
  properties: {type: HTTPS, fqdn: shop.example}
shielded:
  type: aws.shield_protection
  key: {resource_arn: "arn:aws:cloudfront::123456789012:distribution/E2QWRUHEXAMPLE"}
  properties: {name: shop-cdn}
watched:
  type: aws.shield_protection_health_check_association
  key: {shield_protection_id: "${{ resources.shielded.id }}", health_check_arn: "${{ resources.up.arn }}"}
"""
    notes = """\
A protection has one health check, which must be healthy when it is associated. No emulator has these calls, so the type
has run only against a stand-in.
"""
    key = {
        "shield_protection_id": keyed("ProtectionId", "The protection.", parent="aws.shield_protection"),
        "health_check_arn": keyed("HealthCheckArn", "The health check.", pattern="^arn:", holds=True),
    }
    permissions = Permissions(write=("route53:GetHealthCheck", "route53:GetHealthCheckStatus"))

    service = "shield"
    is_global = True
    id = "{shield_protection_id}+{Check}"
    finds = Read("DescribeProtection", f"Protection.{_CHECKS}", ProtectionId="{shield_protection_id}")
    creates = Create("AssociateHealthCheck")
    deletes = Call("DisassociateHealthCheck")
    data = [Nothing()]
    terraform = InTerraform(id="{shield_protection_id}+{health_check_arn}")
    absent = ("ResourceNotFoundException",)
    passing = {"OptimisticLockException": 1, "InvalidResourceException": 6, "InvalidParameterException:health": 6}

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        protection = values.get("shield_protection_id")
        return [Span(f"the health check of Shield protection {protection}")] if isinstance(protection, str) else []
