from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import Live, Permissions, Values
from gitstate_aws import additions, emulator
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Data, Nested, Put, Read, Scalar, Sighting, keyed, member, paths
from gitstate_aws.fields import TEXT
from gitstate_aws.resource import Problems
from gitstate_aws.resources.sign_in.cognito import POOL, Cognito

_UNITS = {"access_token": "hours", "id_token": "hours", "refresh_token": "days"}
_SECRETS = Read("ListUserPoolClientSecrets", "ClientSecrets")


class UserPoolClient(Cognito):
    name = "aws.cognito_user_pool_client"
    doc = "An app that signs a pool's users in. Its `id` is the OAuth client id."
    given = "aws.cognito_user_pool"
    example = """\
web:
  type: aws.cognito_user_pool_client
  key: {user_pool_id: "${{ resources.users.id }}", name: web}
  properties:
    generate_secret: true
    allowed_oauth_flows_user_pool_client: true
    allowed_oauth_flows: [code]
    allowed_oauth_scopes: [openid]
    callback_urls: ["https://shop.example/oauth2/idpresponse"]
    supported_identity_providers: [COGNITO]
"""
    notes = """\
A pool's clients can share a name, and gitstate refuses a key that finds several. To pass the secret on, refer to
`client_secret` in a secret property, such as the `secret_string` of an `aws.secretsmanager_secret`.

Cognito shows only the secret that it made with the client, and none once that is rotated out. So a client that shows
none is never replaced for it: to give one a secret, change its name too.
"""
    key = {"user_pool_id": POOL, "name": keyed("ClientName", "The client's name.")}
    properties = {
        "generate_secret": member("GenerateSecret", "Whether it has a secret.", default=False, immutable=True),
        "client_secret": member(
            "ClientSecret",
            "The secret. Refer to it, but don't set it.",
            shape=Scalar(TEXT),
            sensitive=True,
            immutable=True,
            open_ended=True,
        ),
        "explicit_auth_flows": member("ExplicitAuthFlows", "How it may sign users in through the API.", default=[]),
        "allowed_oauth_flows_user_pool_client": member(
            "AllowedOAuthFlowsUserPoolClient", "Whether it may use OAuth.", default=False
        ),
        "allowed_oauth_flows": member("AllowedOAuthFlows", "Its OAuth grants.", default=[]),
        "allowed_oauth_scopes": member("AllowedOAuthScopes", "The scopes that it may ask for.", default=[]),
        "callback_urls": member("CallbackURLs", "Where users may be sent after signing in.", default=[]),
        "default_redirect_uri": member("DefaultRedirectURI", "The usual one of those.", default=None),
        "logout_urls": member("LogoutURLs", "Where they may be sent after signing out.", default=[]),
        "supported_identity_providers": member(
            "SupportedIdentityProviders", "`COGNITO`, or the names of other providers.", default=[]
        ),
        "read_attributes": member("ReadAttributes", "What it may read of a user. Empty is the usual.", default=[]),
        "write_attributes": member("WriteAttributes", "What it may write. Empty is the usual.", default=[]),
        "access_token_validity": member("AccessTokenValidity", "An access token's life, if not an hour.", default=None),
        "id_token_validity": member("IdTokenValidity", "An ID token's life, if not an hour.", default=None),
        "refresh_token_validity": member(
            "RefreshTokenValidity", "A refresh token's life.", schema={"type": "integer", "minimum": 1}, default=30
        ),
        "token_validity_units": member("TokenValidityUnits", "The units of those three.", default=_UNITS),
        "auth_session_validity": member("AuthSessionValidity", "Minutes to answer a challenge in.", default=3),
        "refresh_token_rotation": member(
            "RefreshTokenRotation", "Whether a refresh token works only once.", default=None
        ),
        "enable_token_revocation": member("EnableTokenRevocation", "Whether tokens can be revoked.", default=True),
        "enable_propagate_additional_user_context_data": member(
            "EnablePropagateAdditionalUserContextData", "Whether it may pass on users' addresses.", default=False
        ),
        "prevent_user_existence_errors": member(
            "PreventUserExistenceErrors", "Whether errors hide that a user is unknown.", default="LEGACY"
        ),
        "analytics_configuration": member("AnalyticsConfiguration", "A Pinpoint project to report to.", default=None),
    }
    nested = {name.title().replace("_", ""): Nested(default=unit) for name, unit in _UNITS.items()}
    plain = "allowed_oauth_scopes *_urls default_redirect_uri supported_identity_providers *_attributes"
    permissions = Permissions(
        read=("cognito-idp:ListUserPoolClientSecrets",), write=("iam:PassRole", "iam:CreateServiceLinkedRole")
    )
    unique = False

    id = "{ClientId}"
    target = {"ClientId": "{id}"}
    finds = Read("ListUserPoolClients", "UserPoolClients", MaxResults=60)
    details = [Read("DescribeUserPoolClient", "UserPoolClient")]
    creates = Create("CreateUserPoolClient", "UserPoolClient")
    updates = [Put("UpdateUserPoolClient")]
    deletes = Call("DeleteUserPoolClient")
    data = [Data("a secret")]

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if "client_secret" in properties:
            yield "client_secret", "Cognito makes it up: write `generate_secret: true`"
        unit = paths.get(properties, "token_validity_units.refresh_token")
        if unit in ("seconds", "minutes", "hours") and "refresh_token_validity" not in properties:
            yield "token_validity_units", f"a refresh token in {unit} needs `refresh_token_validity`"

    def tidied(self, document: Reply) -> Reply:
        return document | {"GenerateSecret": bool(document.get("ClientSecret") or document.get("ClientSecretArn"))}

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        if live and not live.properties["generate_secret"]:
            return replace(live, withheld=live.withheld | {"generate_secret"})
        return live

    def contents(self, live: Live) -> str | None:
        is_known_of = live.properties.get("generate_secret") or additions.is_declared(live, "generate_secret")
        return "a secret" if is_known_of or any(emulator.held(self.items(_SECRETS, self.facts(live)))) else None
