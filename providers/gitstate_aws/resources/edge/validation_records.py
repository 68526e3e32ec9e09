"""The DNS records that prove a certificate's names. In an account, all certificates for a name share one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitstate.sdk import AlreadyExists, NotYet, ProviderError
from gitstate_aws.client import Client, Reply
from gitstate_aws.resources.edge import dns
from gitstate_aws.resources.edge.record_sets import RecordSets, is_validation, values_of

if TYPE_CHECKING:
    from gitstate_aws.connection import AwsConnection

KEY_ALGORITHMS = ("RSA_1024", "RSA_2048", "RSA_3072", "RSA_4096", "EC_prime256v1", "EC_secp384r1", "EC_secp521r1")
DEAD = ("FAILED", "VALIDATION_TIMED_OUT")  # never issued, and never will be

_TTL = 300
_LISTED_APART = {"RootHierarchyTypes": ["N2_AMAZON_MANAGED", "N2_SFG2_AMAZON_MANAGED"]}


def certificates(acm: Client, **filters: object) -> list[Reply]:
    """Unless told otherwise, ACM lists only those with the smaller RSA keys."""
    every_key = {"keyTypes": list(KEY_ALGORITHMS)}
    return acm.items("ListCertificates", "CertificateSummaryList", Includes=every_key, **filters)


@dataclass(frozen=True)
class ValidationRecords:
    connection: AwsConnection
    zone: str

    @property
    def _records(self) -> RecordSets:
        return RecordSets(self.connection.client("route53"), self.zone)

    def require_fit(self, names: Iterable[str]) -> None:
        zone = self.connection.client("route53").read("GetHostedZone", Id=self.zone)["HostedZone"]
        remedy = "Correct `validation_zone_id`, or leave it out and make the validation records yourself."
        if zone.get("Config", {}).get("PrivateZone"):
            raise ProviderError(f"the zone {self.zone} is private, and ACM looks only in public DNS", remedy)
        if outside := [name for name in names if not dns.is_within(name, zone["Name"])]:
            raise ProviderError(f"{outside[0]} is not in the zone {dns.name(zone['Name'])}", remedy)

    def are_written(self, certificate: Reply) -> bool:
        return all(_proves(item, value) for _, value, item in self._compared(certificate))

    def write(self, certificate: Reply) -> None:
        for name, value, item in self._compared(certificate):
            if item and not is_validation(item):
                raise ProviderError(f"{name} is someone's record, and ACM needs that name", "Delete it, and run again.")
            if not _proves(item, value):
                new = {"Name": dns.api_name(name), "Type": "CNAME", "TTL": _TTL, "ResourceRecords": [{"Value": value}]}
                try:
                    self._records.put((item, new))
                except AlreadyExists as taken:  # another certificate has just written it
                    raise NotYet(str(taken)) from None

    def delete_unshared(self, certificate: Reply, may_leave: bool = False) -> None:
        ours = [(name, item) for name, value, item in self._compared(certificate) if item and _proves(item, value)]
        try:
            needed = self._proved_for_others(certificate["CertificateArn"]) if ours else set()
        except ProviderError as problem:  # a region that can't be read may have a certificate that renews by them
            if may_leave:
                return
            raise ProviderError(
                f"can't tell whether another certificate renews by its validation records: {problem}",
                f"{problem.remedy} With `force` under `removed`, a delete leaves them in the zone.".strip(),
            ) from None
        for name, item in ours:
            if name.partition(".")[2] not in needed:
                self._records.delete(item)

    def _compared(self, certificate: Reply) -> list[tuple[str, str, Reply | None]]:
        """Each record's name and value, and what the zone has under that name. An apex and its wildcard share one."""
        records = (option.get("ResourceRecord") for option in certificate.get("DomainValidationOptions", ()))
        values = {dns.name(record["Name"]): record["Value"] for record in records if record}
        found = self._records.named(values)
        return [
            (name, value, next((item for item in found[name] if item["Type"] == "CNAME"), None))
            for name, value in values.items()
        ]

    def _proved_for_others(self, arn: str) -> set[str]:
        def names_in(region: str) -> list[str]:
            acm, names = self.connection.client("acm", region), []
            apart = acm.accepted("ListCertificates", _LISTED_APART)  # an older botocore can't ask for them
            for other in certificates(acm) + (certificates(acm, **apart) if apart else []):
                if other["CertificateArn"] == arn or other.get("Status") in DEAD or other.get("Type") == "IMPORTED":
                    continue
                if other.get("HasAdditionalSubjectAlternativeNames", True):
                    other = acm.read("DescribeCertificate", CertificateArn=other["CertificateArn"])["Certificate"]
                names += other.get("SubjectAlternativeNames") or other.get("SubjectAlternativeNameSummaries", ())
            return names

        everywhere = self.connection.runtime.map(names_in, self.connection.regions())
        return {name.lower().removeprefix("*.") for names in everywhere for name in names}


def _proves(item: Reply | None, value: str) -> bool:
    return item is not None and list(map(dns.target, values_of(item))) == [dns.target(value)]
