from __future__ import annotations

from gitstate.sdk import Desired, Links, Live, Permissions, ProviderError, Values
from gitstate_aws.declared import Always, Call, Create, DeclaredType, InTerraform, Read, Status, keyed
from gitstate_aws.resources.edge import dns

A_KEY = "a key-signing key"  # of any zone: which one, only a run knows
ZONE = keyed("HostedZoneId", "The zone, which must be public.", parent="aws.route53_zone", spell=dns.zone_id)
KEY_ACTIONS = tuple(f"kms:{name}" for name in ("DescribeKey", "GetPublicKey", "Sign", "CreateGrant"))
PRIVATE_ZONE = ["InvalidArgument:private"]


class Dnssec(DeclaredType):
    name = "aws.route53_hosted_zone_dnssec"
    doc = "Turns on a zone's DNSSEC signing."
    given = "aws.route53_key_signing_key"
    example = """\
signed:
  type: aws.route53_hosted_zone_dnssec
  key: {hosted_zone_id: "${{ resources.dns.id }}"}
"""
    notes = """\
It exists while the zone is signed, so there is no `signing_status`: remove the resource to stop signing. First take
the DS record out of the parent zone, and wait for its TTL, or resolvers will refuse the whole domain.

It comes after the project's key-signing keys with no `depends_on`. Have the parent's DS record depend on it, since it
is done only when Route 53's servers sign. No emulator has these writes, so the type has run only against a stand-in.
"""
    key = {"hosted_zone_id": ZONE}
    permissions = Permissions(write=("route53:GetChange", *KEY_ACTIONS))
    timeout = 1800

    service = "route53"
    is_global = True
    finds = Read("GetDNSSEC", "Status", unless=PRIVATE_ZONE)
    status = Status(
        "ServeSignature",
        gone="NOT_SIGNING",
        going="DELETING",
        failed="ACTION_NEEDED INTERNAL_FAILURE",
        reason="StatusMessage",
    )
    creates = Create("EnableHostedZoneDNSSEC")
    deletes = Call("DisableHostedZoneDNSSEC")
    data = [Always("the signatures, without which resolvers that still have the DS record refuse the domain")]
    terraform = InTerraform(id="{hosted_zone_id}")
    absent = ("NoSuchHostedZone", "DNSSECNotFound")
    passing = {"ConcurrentModification": 2, "KeySigningKeyWithActiveStatusNotFound": 1}

    def create(self, desired: Desired) -> Live:
        change = self.send(self.creates, self.whole_key(desired.key))["ChangeInfo"]
        for _ in self.connection.runtime.attempts(self.timeout):
            if self.api.read("GetChange", Id=change["Id"])["ChangeInfo"]["Status"] == "INSYNC":
                return self._just_made(desired)
        raise ProviderError("signing is turned on, but has not reached Route 53's servers", "Wait, then run again.")

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(needs=[A_KEY])
