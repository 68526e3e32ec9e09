from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, NotYet, Permissions, ProviderError, State, Unfinished, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Read, Sighting, Sometimes, TagCalls, arn, output
from gitstate_aws.fields import list_of, matching, one_of, present, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge import dns
from gitstate_aws.resources.edge.validation_records import DEAD, KEY_ALGORITHMS, ValidationRecords
from gitstate_aws.tags import Tags

_ZONE, _ZONE_TAG = "validation_zone_id", "gitstate:validation-zone"
_FORMER_ZONE_TAG = "gitstate:former-validation-zone"
_NAMES = "subject_alternative_names"
_PENDING = "PENDING_VALIDATION"
_IN_USE_PATIENCE = 20  # ACM learns minutes late that a distribution or a load balancer has let go

_deleting = threading.Lock()  # or two certificates that share a record would each leave it for the other


def _same_names(live: Sequence[str], declared: Sequence[str]) -> bool:
    """ACM lists `domain_name` among them, declared or not. It is read first."""
    return set(live) == {*live[:1], *declared}


class Certificate(DeclaredType):
    name = "aws.acm_certificate"
    doc = "A public TLS certificate that ACM issues and renews. Its `id` is its ARN."
    example = """\
names:
  type: aws.route53_zone
  key: {name: store.example}
certificate:
  type: aws.acm_certificate
  key:
    tags: {Name: store}
  properties:
    domain_name: store.example
    subject_alternative_names: ["*.store.example"]
    validation_zone_id: ${{ resources.names.id }}
"""
    notes = """\
With `validation_zone_id`, gitstate writes the validation records, restores them if they go, and waits until the
certificate is issued, so the zone must already be delegated. The zone must be in the same account, and hold all the
names. The tag `gitstate:validation-zone` remembers it. Without it nothing waits, and `domain_validation_options` says
what to write. A certificate that failed, or was not validated within ACM's 72 hours, is replaced by the next run.

Certificates for the same name share a validation record, in all of an account's regions. It is deleted with the last of
them, so that delete fails while some region can't be read. `deletion: force` then deletes the certificate alone. When
`validation_zone_id` is dropped, the records stay for renewals, and `gitstate:former-validation-zone` remembers them.

Names can't be changed, and a certificate that is in use can't be deleted. So change the key's tags together with the
names: the new certificate is then issued, its users are moved, and the old one is deleted.

A certificate for CloudFront needs a provider whose region is us-east-1. ACM can't search by tag, so a read costs a call
for each certificate in the region. An imported certificate can be adopted.
Those that ACM lists only on request, from ACME or under its N2 roots, are not found.

Plain moto issues a certificate after `MOTO_ACM_VALIDATION_WAIT` seconds, 60 by default. It reports one that a listener
was created with as in use for ever, so the delete waits and then fails.
"""
    key = {"tags": tags.KEY}
    properties = {
        "domain_name": text(
            "The first name, which may start with `*.`.", required=True, immutable=True, normalize=dns.name
        ),
        _NAMES: Field(
            {**list_of(matching(r"^\S+$")), "maxItems": 100},
            "More names, in any order.",
            immutable=True,
            normalize=lambda names: list(map(dns.name, names)),
            satisfies=_same_names,
        ),
        "key_algorithm": Field(
            one_of(*KEY_ALGORITHMS),
            "ACM issues `RSA_2048`, `EC_prime256v1` and `EC_secp384r1`.",
            default="RSA_2048",
            immutable=True,
        ),
        "validation_method": Field(one_of("DNS", "EMAIL"), "How the names are proved.", default="DNS", immutable=True),
        _ZONE: text("The public zone to write validation records in.", r"^.+$", default=None, normalize=dns.zone_id),
    }
    outputs = {
        "arn": arn("CertificateArn", "The certificate's ARN."),
        "status": output("Status", "Such as `PENDING_VALIDATION` or `ISSUED`.", changes_with=(_ZONE,)),
        "domain_validation_options": output(
            "Proofs",
            "For each `domain_name`, its `resource_record_name`, `resource_record_type` and `resource_record_value`.",
        ),
    }
    permissions = Permissions(
        read=("acm:DescribeCertificate", "route53:ListResourceRecordSets"),
        write=("route53:GetHostedZone", "route53:ChangeResourceRecordSets", "ec2:DescribeRegions"),
    )
    plain = f"domain_name {_NAMES} {_ZONE}"
    settles = True
    timeout = 2700

    service = "acm"
    id = "{CertificateArn}"
    id_suffices = True
    target = {"CertificateArn": "{id}"}
    finds = Read("ListCertificates", "CertificateSummaryList", Includes={"keyTypes": list(KEY_ALGORITHMS)})
    managed_by = "ManagedBy"
    creates = Create("RequestCertificate")
    deletes = Call("DeleteCertificate")
    tag_calls = TagCalls("AddTagsToCertificate", "RemoveTagsFromCertificate", "ListTagsForCertificate")
    data = [Sometimes("an imported private key", "Type == 'IMPORTED'")]
    absent = ("ResourceNotFoundException",)
    passing = {"ResourceInUseException": _IN_USE_PATIENCE, "ConflictException": 2}

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        id, tagged = sighting.document["CertificateArn"], sighting.tagged or {}
        item = self.api.get("DescribeCertificate", CertificateArn=id).get("Certificate")
        if item is None:
            return None
        zone, status, options = tagged.get(_ZONE_TAG), item["Status"], item.get("DomainValidationOptions", [])
        method = options[0].get("ValidationMethod") if options else None
        written = zone and _ZONE in wanted and self._validation(zone).are_written(item)
        properties = {
            "domain_name": item.get("DomainName"),
            _NAMES: _names(item),
            "key_algorithm": item.get("KeyAlgorithm", "").replace("-", "_") or None,  # it answers with RSA-2048
            "validation_method": method,
            _ZONE: zone if written else None,
        }
        proofs = [_proof(option) for option in options if "ResourceRecord" in option]
        document = item | {"CertificateArn": id, "Proofs": sorted(proofs, key=str)}
        # For its first few seconds, it lacks its names or their records.
        is_new = status == _PENDING and (not options or (method == "DNS" and len(proofs) < len(options)))
        live = self.described(Sighting(document, {}), tagged, properties)
        unfinished = {"domain_name": status in DEAD and live.owner, _ZONE: status == _PENDING and written}
        return replace(
            live,
            state=State.BUSY if is_new else State.READY,
            unfinished=frozenset(name for name, is_so in unfinished.items() if is_so),
        )

    def create(self, desired: Desired) -> Live:
        wanted, tagged = self.defaults() | self.canonical(desired.properties), tags.at_creation(desired)
        names = list(dict.fromkeys([wanted["domain_name"], *wanted.get(_NAMES, ())]))
        if zone := wanted[_ZONE]:
            self._validation(zone).require_fit(names)
        id = self.api.write(
            "RequestCertificate",
            DomainName=names[0],
            SubjectAlternativeNames=names[1:] or None,
            KeyAlgorithm=wanted["key_algorithm"],
            ValidationMethod=wanted["validation_method"],
            Tags=tags.to_pairs(tagged | present({_ZONE_TAG: zone})),
        )["CertificateArn"]
        return self.live(id, tagged, {}, {"arn": id}, State.BUSY)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        item, tagged = self._fresh(live)
        if item["Status"] in DEAD:
            reason = item.get("FailureReason", item["Status"])
            raise ProviderError(f"ACM did not issue it: {reason}", "Put that right, and run again for a new one.")
        zone, former = self.canonical(changes).get(_ZONE), _zone_with_records(tagged)
        if zone != tagged.get(_ZONE_TAG):
            if zone:
                self._validation(zone).require_fit(_names(item))
            # A tag is there for as long as the records are, so that a run that is cut short leaves none behind.
            # Dropping the property leaves them on purpose: the certificate renews by them.
            if zone and former and zone != former:
                self._validation(former).delete_unshared(item)
            edits = {_ZONE_TAG: zone, _FORMER_ZONE_TAG: None if zone else former}
            self.retag(live, {name: value for name, value in edits.items() if value != tagged.get(name)})
        if zone:
            self._validation(zone).write(item)
            if item["Status"] == _PENDING:
                raise Unfinished(f"ACM to find the validation records in public DNS, where {zone} must be delegated")

    def remove(self, live: Live, force: bool) -> None:
        with _deleting:
            item, tagged = self._fresh(live)
            if users := item.get("InUseBy"):
                raise NotYet(f"it is in use by {', '.join(users)}", "Give that another certificate.", _IN_USE_PATIENCE)
            if zone := _zone_with_records(tagged):  # first, since nothing would lead to them afterwards
                self._validation(zone).delete_unshared(item, may_leave=force)
            super().remove(live, force)

    def _fresh(self, live: Live) -> tuple[Reply, Tags]:
        item = self.api.read("DescribeCertificate", CertificateArn=live.id)["Certificate"]
        return item, self.read_tags(live)

    def _validation(self, zone: str) -> ValidationRecords:
        return ValidationRecords(self.connection, zone)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, _NAMES: properties[_NAMES][1:] or None}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if _ZONE in properties and properties.get("validation_method") == "EMAIL":
            yield _ZONE, "it needs `validation_method: DNS`"


def _zone_with_records(tagged: Tags) -> str | None:
    return tagged.get(_ZONE_TAG) or tagged.get(_FORMER_ZONE_TAG)


def _names(item: Reply) -> list[str]:
    first = item.get("DomainName", "")
    return [first, *sorted(set(item.get("SubjectAlternativeNames", ())) - {first})]


def _proof(option: Reply) -> Values:
    record = {f"resource_record_{name.lower()}": value for name, value in option["ResourceRecord"].items()}
    return {"domain_name": option["DomainName"], **record}
