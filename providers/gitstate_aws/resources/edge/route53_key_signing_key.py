from __future__ import annotations

from gitstate.sdk import Desired, Links, Live, Permissions, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Read, Sometimes, Status, described, keyed, member, output
from gitstate_aws.fields import one_of
from gitstate_aws.resources.edge.route53_hosted_zone_dnssec import A_KEY, KEY_ACTIONS, PRIVATE_ZONE, ZONE, Dnssec


class KeySigningKey(DeclaredType):
    name = "aws.route53_key_signing_key"
    doc = "The key with which a zone is signed for DNSSEC. Its `ds_record` goes in the parent zone."
    given = "aws.route53_zone"
    example = """\
dnssec_key:
  type: aws.kms_key
  key: {tags: {Name: shop-dnssec}}
  properties:
    customer_master_key_spec: ECC_NIST_P256
    key_usage: SIGN_VERIFY
    policy:
      Version: "2012-10-17"
      Statement:
        - Effect: Allow
          Principal: {AWS: "arn:aws:iam::${{ providers.aws.account_id }}:root"}
          Action: "kms:*"
          Resource: "*"
        - Effect: Allow
          Principal: {Service: dnssec-route53.amazonaws.com}
          Action: [kms:DescribeKey, kms:GetPublicKey, kms:Sign, kms:CreateGrant]
          Resource: "*"
first_key:
  type: aws.route53_key_signing_key
  key: {hosted_zone_id: "${{ resources.dns.id }}", name: first}
  properties: {key_management_service_arn: "${{ resources.dnssec_key.arn }}"}
"""
    notes = """\
To rotate it, add a second key, and change the DS record in the parent zone. After that record's TTL, make the first key
`INACTIVE`, and then remove it. A plan that deletes the only active key of a zone that stays signed is refused, even
with `force`. No emulator has these writes, so the type has run only against a stand-in.
"""
    key = {"hosted_zone_id": ZONE, "name": keyed("Name", "The key's name in the zone.")}
    properties = {
        "key_management_service_arn": member(
            "KeyManagementServiceArn",
            "An `ECC_NIST_P256` KMS key in us-east-1, which Route 53 may use.",
            read="KmsArn",
            pattern="^arn:(?!aws:kms:(?!us-east-1:))",
            required=True,
            immutable=True,
            holds=True,
        ),
        "status": member(
            "Status",
            "Whether it signs.",
            read="Status == 'INACTIVE' && 'INACTIVE' || 'ACTIVE'",
            schema=one_of("ACTIVE", "INACTIVE"),
            default="ACTIVE",
        ),
    }
    outputs = {
        "ds_record": output("DSRecord", "The value of the DS record for the parent zone.", recognizable=True),
        "dnskey_record": output("DNSKEYRecord", "The value of its DNSKEY record."),
        "public_key": output("PublicKey", "The public key, in Base64."),
        "digest_value": output("DigestValue", "The digest in the DS record."),
        "key_tag": output("KeyTag", "The number by which records name it."),
        "flag": output("Flag", "Always 257."),
        "digest_algorithm_type": output("DigestAlgorithmType", "The digest's algorithm, as a number."),
        "digest_algorithm_mnemonic": output("DigestAlgorithmMnemonic", "The same as a name."),
        "signing_algorithm_type": output("SigningAlgorithmType", "The signatures' algorithm, as a number."),
        "signing_algorithm_mnemonic": output("SigningAlgorithmMnemonic", "The same as a name."),
    }
    permissions = Permissions(write=("route53:ActivateKeySigningKey", "route53:DeactivateKeySigningKey", *KEY_ACTIONS))

    service = "route53"
    is_global = True
    id = "{hosted_zone_id},{name}"
    finds = Read("GetDNSSEC", "KeySigningKeys", unless=PRIVATE_ZONE)
    status = Status("Status", going="DELETING", failed="ACTION_NEEDED INTERNAL_FAILURE", reason="StatusMessage")
    creates = Create(
        "CreateKeySigningKey", "KeySigningKey", taken="KeySigningKeyAlreadyExists", CallerReference="{token}"
    )
    deletes = Call("DeleteKeySigningKey")
    data = [Sometimes("an active key, which the parent zone's DS record may name", "Status != 'INACTIVE'")]
    absent = ("NoSuchHostedZone", "NoSuchKeySigningKey")
    passing = {"ConcurrentModification": 2, "InvalidKMSArn": 1, "InvalidSigningStatus": 2, "KeySigningKeyInUse": 2}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.send(
            "ActivateKeySigningKey" if changes["status"] == "ACTIVE" else "DeactivateKeySigningKey", self.facts(live)
        )
        self._until_begun(live, changes)

    def remove(self, live: Live, force: bool) -> None:
        if live.properties["status"] != "INACTIVE":
            self.send("DeactivateKeySigningKey", self.facts(live))
            self._until_begun(live, {"status": "INACTIVE"})
        super().remove(live, force)

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        key = described(live).key
        reply = self.api.get("GetDNSSEC", HostedZoneId=key["hosted_zone_id"])
        active = [each.get("Name") for each in reply.get("KeySigningKeys", ()) if each.get("Status") == "ACTIVE"]
        if active != [key["name"]] or reply["Status"].get("ServeSignature") != "SIGNING":
            return []
        return [(Dnssec.name, Dnssec(self.connection).predict(key)["id"])]

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(provides=[A_KEY])
