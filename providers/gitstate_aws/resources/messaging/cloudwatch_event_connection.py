from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Values
from gitstate_aws import additions
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    InTerraform,
    Nested,
    Parts,
    Patch,
    Read,
    Status,
    arn,
    in_tag,
    keyed,
    member,
    output,
    paths,
)
from gitstate_aws.fields import number
from gitstate_aws.resource import Problems
from gitstate_aws.resources.messaging.description_marks import DESCRIPTION, NOTES, MarkedInDescription

_MEMBERS = {"BASIC": "basic", "API_KEY": "api_key", "OAUTH_CLIENT_CREDENTIALS": "oauth"}
_NO_EXTRAS: Values = {"HeaderParameters": [], "QueryStringParameters": [], "BodyParameters": []}
_UNDECLARED = "credentials that no commit declared"
_FOR_ITS_SECRET = (
    "iam:CreateServiceLinkedRole kms:DescribeKey kms:Encrypt kms:GenerateDataKey secretsmanager:CreateSecret"
    " secretsmanager:GetSecretValue secretsmanager:PutSecretValue secretsmanager:UpdateSecret"
)


class Connection(MarkedInDescription):
    name = "aws.cloudwatch_event_connection"
    doc = "The credentials with which EventBridge or Step Functions calls an HTTP API."
    example = """\
carrier:
  type: aws.cloudwatch_event_connection
  key: {name: shop-carrier}
  properties:
    authorization_type: API_KEY
    auth_parameters:
      api_key: {key: X-Api-Key, value: from-a-secret}
    auth_parameters_wo_version: 1
"""
    notes = f"""\
{NOTES}
All of `auth_parameters` is write-only, so a change by hand isn't seen. Its version is kept beside the mark. A run waits
until the connection is authorized, and fails with EventBridge's reason if the credentials are refused.

Neither emulator has `kms_key_identifier`, so a test checks the request.
"""
    key = {"name": keyed("Name", "The connection's name.", pattern=r"^[.A-Za-z0-9_-]{1,64}$")}
    properties = {
        "authorization_type": member("AuthorizationType", "How it logs in.", required=True),
        "auth_parameters": member(
            "AuthParameters",
            "`basic`, `api_key` or `oauth`, and what to add to each request. A new connection needs it.",
            sensitive=True,
            sent_with="auth_parameters_wo_version",
            exact=True,
        ),
        "auth_parameters_wo_version": in_tag(
            "gitstate:version", number(0), "Change this number to send `auth_parameters` again.", default=None
        ),
        "kms_key_identifier": member("KmsKeyIdentifier", "A KMS key that encrypts the credentials.", default=None),
        "description": DESCRIPTION,
    }
    nested = {
        "BasicAuthParameters": Nested(name="basic"),
        "ApiKeyAuthParameters": Nested(name="api_key"),
        "OAuthParameters": Nested(name="oauth"),
        "ApiKeyName": Nested(name="key"),
        "ApiKeyValue": Nested(name="value"),
        "HeaderParameters": Nested(name="header"),
        "QueryStringParameters": Nested(name="query_string"),
        "BodyParameters": Nested(name="body"),
    }
    outputs = {
        "arn": arn("ConnectionArn"),
        "secret_arn": output("SecretArn", "The secret in which EventBridge keeps the credentials."),
    }
    permissions = Permissions(read=("kms:Decrypt",), write=tuple(_FOR_ITS_SECRET.split()))

    service = "events"
    finds = Read("DescribeConnection")
    scans = Read("ListConnections", "Connections")
    status = Status(
        "ConnectionState",
        going="DELETING",
        failed="DEAUTHORIZED FAILED_CONNECTIVITY",
        busy="*ING",
        reason="StateReason",
        quick=True,
    )
    creates = Create("CreateConnection", "@", taken="ResourceAlreadyExistsException")
    updates = [Patch("UpdateConnection", also="kms_key_identifier")]  # without one, it goes back to AWS's key
    deletes = Call("DeleteConnection")
    data = [
        Data(_UNDECLARED),
        Parts(
            "the use that API destinations make of it",
            Read("ListApiDestinations", "ApiDestinations", ConnectionArn="{arn}"),
            "its use by the API destination {item.Name}",
            id="{item.ApiDestinationArn}",
        ),
    ]
    terraform = InTerraform(options={"marked": False, "write_only": ("auth_parameters",)})
    absent = ("ResourceNotFoundException",)
    passing = {"ConcurrentModificationException": 2}

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        super().preview(live, desired, pending)
        before = live and live.properties["authorization_type"]
        if (
            desired.properties.get("authorization_type", before) != before
            and "auth_parameters" not in desired.properties
        ):
            raise ProviderError("it has no credentials for its `authorization_type`.", "Give it `auth_parameters`.")

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        pair = ("authorization_type", "auth_parameters")
        if changes.keys() & pair:
            changes = {**{name: desired.properties.get(name, live.properties.get(name)) for name in pair}, **changes}
        super().change(live, desired, changes)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """What config has dropped is sent as empty, since an update may keep whatever it isn't given."""
        if operation == "UpdateConnection" and "AuthParameters" in request:
            return paths.overlaid({"AuthParameters": {"InvocationHttpParameters": _NO_EXTRAS}}, request)
        return request

    def contents(self, live: Live) -> str | None:
        return None if additions.is_declared(live, "auth_parameters") else _UNDECLARED

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        given, kind = properties.get("auth_parameters"), properties.get("authorization_type")
        if isinstance(given, dict) and kind in _MEMBERS and given.keys() & _MEMBERS.values() != {_MEMBERS[kind]}:
            yield "auth_parameters", f"`{kind}` takes `{_MEMBERS[kind]}`, and no other credentials"
