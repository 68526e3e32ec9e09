"""Credentials, the account they belong to, and one client for each service and region."""

from __future__ import annotations

import os
import sys
import threading
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

import botocore.session
from botocore.credentials import CredentialProvider, CredentialResolver, RefreshableCredentials
from botocore.exceptions import BotoCoreError, ProfileNotFound

from gitstate.sdk import Connection, ProviderError, ResourceType, Runtime, Values
from gitstate_aws import models
from gitstate_aws.availability import Silence
from gitstate_aws.client import Client
from gitstate_aws.endpoints import endpoint_for
from gitstate_aws.scopes import scope_of
from gitstate_aws.transport import Transport, building

_FIRST_CONTACT_SECONDS = 1  # an endpoint that never answered is more likely wrong than briefly down

_slots: WeakKeyDictionary[Runtime, threading.Semaphore] = WeakKeyDictionary()


class AwsConnection(Connection):
    def __init__(self, settings: Values, runtime: Runtime) -> None:
        self.runtime = runtime
        self._transports: dict[tuple[str, str], Transport] = {}
        self._silence = Silence()
        self._endpoints = settings.get("endpoints", {})  # only Terraform code has these
        with building:
            self._slots = _slots.setdefault(runtime, threading.Semaphore(runtime.parallelism))
            self._open(settings)
        identity = self.client("sts").first_contact(_FIRST_CONTACT_SECONDS).read("GetCallerIdentity")
        self.account_id: str = identity["Account"]
        self.partition: str = identity["Arn"].split(":")[1]
        self.attributes = {"account_id": self.account_id, "region": self.region}
        pin = settings.get("account_id")
        if pin and pin != self.account_id:
            raise ProviderError(
                f"the credentials are for AWS account {self.account_id}, but `account_id` is {pin}",
                f"Use credentials for {pin}, or set `profile` or `assume_role` to reach it.",
            )

    def scope(self, kind: type[ResourceType]) -> str:
        scope = scope_of(kind, self.account_id, self.region)
        assert scope is not None
        return scope

    def fact(self, name: str) -> Any:
        if name == "partition":
            return self.partition
        if isinstance(self._zones, ProviderError):
            raise self._zones.with_traceback(None)
        return list(self._zones)

    @cached_property
    def _zones(self) -> list[str] | ProviderError:
        """Whatever their state: if an impaired zone left the list, every index after it would mean another."""
        filters = [{"Name": "zone-type", "Values": ["availability-zone"]}]
        try:
            zones = self.client("ec2").read("DescribeAvailabilityZones", Filters=filters)["AvailabilityZones"]
        except ProviderError as problem:
            return problem
        return sorted(zone["ZoneName"] for zone in zones)

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition}:{service}:{self.region}:{self.account_id}:{resource}"

    @cached_property
    def _domains(self) -> Values:
        with building:
            known = {each["id"]: each["outputs"] for each in self._session.get_data("partitions")["partitions"]}
        return dict(known.get(self.partition, known["aws"]))

    @property
    def dns_suffix(self) -> str:
        """The partition's, such as `amazonaws.com`."""
        return str(self._domains["dnsSuffix"])

    def public_url(self, service: str) -> str:
        """The same on every machine, whether it calls a FIPS, dual-stack or VPC endpoint. An emulator's is its own."""
        endpoint = self.client(service).transport.endpoint
        suffixes = (f".{self.dns_suffix}", f".{self._domains['dualStackDnsSuffix']}")
        is_aws = (urlsplit(endpoint).hostname or "").endswith(suffixes)
        return f"https://{service}.{self.region}.{self.dns_suffix}" if is_aws else endpoint

    def require_here(self, name: str, any_account: bool = False) -> None:
        """Refuse an ARN from elsewhere, where calls by its last part would reach a namesake here."""
        if name.startswith("arn:"):
            region, account = [*name.split(":"), "", "", ""][3:5]
            if region != self.region or not (any_account or account == self.account_id):
                remedy = "Give the resource a `provider` for that account and region."
                raise ProviderError(f"{name} is not in {self.account_id}/{self.region}", remedy)

    def client(self, service: str, region: str | None = None) -> Client:
        place = (service, region or self.region)
        if place not in self._transports:
            with building:
                if place not in self._transports:
                    self._transports[place] = self._transport(*place, self.runtime.parallelism, self._slots)
        return Client(self._transports[place], self.runtime, silence=self._silence)

    def regions(self) -> list[str]:
        """Those that are enabled for the account."""
        return [each["RegionName"] for each in self.client("ec2").read("DescribeRegions")["Regions"]]

    def _transport(self, service: str, region: str, pool: int, slots: threading.Semaphore) -> Transport:
        url = None
        if self._endpoints:
            url = endpoint_for(service, self._session.get_service_model(service).service_id, self._endpoints)
        return Transport(self._session, service, region, pool, slots, url)

    def _open(self, settings: Values) -> None:
        profile = settings.get("profile")
        try:
            self._session = _session(profile)
            region = (
                settings.get("region") or os.environ.get("AWS_REGION") or self._session.get_config_variable("region")
            )
            if not region:
                raise ProviderError("no AWS region is set", "Add `region: us-east-1`, or yours, to the provider.")
            _require_credentials(self._session)
        except ProfileNotFound as error:
            raise ProviderError(
                f"there is no AWS profile named {error.kwargs['profile']}",
                "Add it with `aws configure --profile NAME`, or correct `profile` or AWS_PROFILE.",
            ) from None
        except (BotoCoreError, OSError, ValueError) as error:
            raise ProviderError(
                f"can't load AWS credentials: {error}", "Check the AWS_* variables and the files in ~/.aws."
            ) from None
        self.region: str = region
        if not settings.get("region"):
            self.warnings = [
                f"the AWS region {region} comes from this machine, so another one could build a second copy elsewhere;"
                f" write `region: {region}` in the provider's settings"
            ]
        for role in filter(None, [*settings.get("roles_before", ()), settings.get("assume_role")]):
            # A refresh happens inside a call that already holds one of the shared slots.
            sts = Client(self._transport("sts", region, 1, threading.Semaphore()), self.runtime)
            self._session = _session(profile, _AssumedRole(sts, role if isinstance(role, dict) else {"role_arn": role}))


class _AssumedRole(CredentialProvider):  # type: ignore[misc]
    """Temporary credentials, which botocore renews before they expire."""

    METHOD = "gitstate-assume-role"

    def __init__(self, sts: Client, role: Values) -> None:
        self._sts = sts.first_contact(_FIRST_CONTACT_SECONDS)
        self._role = role

    def load(self) -> Any:
        # botocore's own margin is 15 minutes, so the shortest session would be renewed before every call.
        margin = min(self._role.get("duration_seconds", 3600), 3600) // 4
        return RefreshableCredentials.create_from_metadata(
            self._assume(), self._assume, self.METHOD, advisory_timeout=margin, mandatory_timeout=margin // 2
        )

    def _assume(self) -> dict[str, str]:
        try:
            granted = self._sts.read(
                "AssumeRole",
                RoleArn=self._role["role_arn"],
                RoleSessionName=self._role.get("session_name", "gitstate"),
                ExternalId=self._role.get("external_id"),
                SourceIdentity=self._role.get("source_identity"),
                DurationSeconds=self._role.get("duration_seconds"),
            )["Credentials"]
        except ProviderError as error:
            raise ProviderError(
                f"can't assume {self._role['role_arn']}: {error}",
                f"{error.remedy} The role's trust policy must allow these credentials too.".strip(),
            ) from None
        return {
            "access_key": granted["AccessKeyId"],
            "secret_key": granted["SecretAccessKey"],
            "token": granted["SessionToken"],
            "expiry_time": granted["Expiration"].isoformat(),
        }


def _session(profile: str | None, credentials: _AssumedRole | None = None) -> Any:
    session = botocore.session.Session(profile=profile)
    session.register_component("data_loader", models.loader(session.get_config_variable("data_path")))
    if credentials:
        session.register_component("credential_provider", CredentialResolver([credentials]))
    return session


def _require_credentials(session: Any) -> None:
    credentials = session.get_credentials()
    if credentials is None:
        raise ProviderError(
            "no AWS credentials were found",
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a `profile`, or run `aws sso login`.",
        )
    prompts = credentials.method == "assume-role" and "mfa_serial" in session.get_scoped_config()
    if prompts and not (sys.stdin and sys.stdin.isatty()):
        raise ProviderError(
            f"the AWS profile {session.profile or 'default'} asks for an MFA code, and there is no terminal",
            "Export temporary credentials first, with `aws configure export-credentials`.",
        )
