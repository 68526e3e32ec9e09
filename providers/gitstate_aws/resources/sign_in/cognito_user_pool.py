from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, Preview, Values, is_known
from gitstate_aws.client import Reply, batches
from gitstate_aws.declared import (
    Call,
    Create,
    Nested,
    Parts,
    Put,
    Read,
    Sometimes,
    TagCalls,
    arn,
    described,
    keyed,
    member,
    output,
    paths,
)
from gitstate_aws.declared.members import members_of
from gitstate_aws.fields import present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.sign_in import user_attributes
from gitstate_aws.resources.sign_in.cognito import Cognito

_FACTORS = ("software_token_mfa_configuration", "email_mfa_configuration")
_MFA = ("mfa_configuration", *_FACTORS, "web_authn_configuration")
_SMS = ("sms_configuration", "sms_authentication_message")
_SETTINGS = Put("UpdateUserPool")
# Older names for members of the template, which must not contradict it.
_REPEATED = {
    "SmsVerificationMessage": "SmsMessage",
    "EmailVerificationMessage": "EmailMessage",
    "EmailVerificationSubject": "EmailSubject",
}
_PASSWORDS = {"minimum_length": 8, "temporary_password_validity_days": 7} | {
    f"require_{kind}": True for kind in ("lowercase", "uppercase", "numbers", "symbols")
}
_HISTORY = "Policies.PasswordPolicy.PasswordHistorySize"
_RECOVERY = [{"name": "verified_email", "priority": 1}, {"name": "verified_phone_number", "priority": 2}]


def _triggers(config: Values) -> Values:
    """Cognito gives the function for tokens back in both its older and its newer form."""
    config = present(config)
    if arn := config.pop("pre_token_generation", None):
        config.setdefault("pre_token_generation_config", {"lambda_arn": arn, "lambda_version": "V1_0"})
    return config


def _listed(noun: str, operation: str, items: str, id: str, **more: Any) -> Parts:
    return Parts(f"{noun}s", Read(operation, items, **more), f"the {noun} {{item}}", id=id)


class UserPool(Cognito):
    name = "aws.cognito_user_pool"
    doc = "A directory of users, who can sign in to apps."
    example = """\
users:
  type: aws.cognito_user_pool
  key: {name: shop}
  properties:
    username_attributes: [email]
    auto_verified_attributes: [email]
    password_policy: {minimum_length: 12, require_numbers: true}
"""
    notes = """\
Cognito lets pools share a name, and gitstate refuses a key that finds several. An update sends the pool's other
settings back as they were read, since Cognito resets what it isn't given.

`schema` can gain custom attributes. Cognito can't change or remove one, so a plan that would is refused.

With `mfa_configuration` on, `sms_configuration` also makes SMS a second factor. gitstate never lifts
`deletion_protection`, and refuses the plan: first apply it as `INACTIVE`.

No emulator has `email_mfa_configuration` or `web_authn_configuration`, so only their requests are tested.
"""
    key = {"name": keyed("PoolName", "The name.", read="Name")}
    properties = {
        "username_attributes": member(
            "UsernameAttributes", "What users sign in with, in place of a name.", default=[], immutable=True
        ),
        "alias_attributes": member(
            "AliasAttributes", "What they can sign in with beside their name.", default=[], immutable=True
        ),
        "username_configuration": member(
            "UsernameConfiguration", "Whether case matters in a name.", default={"case_sensitive": True}, immutable=True
        ),
        "schema": member(
            "Schema",
            "Custom attributes, and the standard ones that differ.",
            read="SchemaAttributes",
            shape=user_attributes.SHAPE,
            satisfies=user_attributes.are_met,
        ),
        "auto_verified_attributes": member("AutoVerifiedAttributes", "Where a code is sent at sign-up.", default=[]),
        "user_attribute_update_settings": member(
            "UserAttributeUpdateSettings",
            "What keeps its old value until the new one is verified.",
            default={"attributes_require_verification_before_update": []},
        ),
        "password_policy": member("Policies.PasswordPolicy", "What a password must be like.", default=_PASSWORDS),
        "sign_in_policy": member(
            "Policies.SignInPolicy", "The first factors.", default={"allowed_first_auth_factors": ["PASSWORD"]}
        ),
        "account_recovery_setting": member(
            "AccountRecoverySetting", "How to reset a password.", default={"recovery_mechanism": _RECOVERY}
        ),
        "admin_create_user_config": member(
            "AdminCreateUserConfig",
            "Whether users can sign up, and their invitation.",
            default={"allow_admin_create_user_only": False},
            exact=True,
        ),
        "verification_message_template": member(
            "VerificationMessageTemplate",
            "The messages with a code or a link.",
            default={"default_email_option": "CONFIRM_WITH_CODE"},
            exact=True,
        ),
        "email_configuration": member(
            "EmailConfiguration",
            "Who sends its email.",
            default={"email_sending_account": "COGNITO_DEFAULT"},
            exact=True,
        ),
        "sms_configuration": member("SmsConfiguration", "The role that sends its text messages.", default=None),
        "sms_authentication_message": member("SmsAuthenticationMessage", "The text with a sign-in code.", default=None),
        "lambda_config": member("LambdaConfig", "The functions that it calls.", default={}, normalize=_triggers),
        "device_configuration": member("DeviceConfiguration", "Has it remember devices.", default=None),
        "mfa_configuration": member("MfaConfiguration", "Whether users need a second factor.", default="OFF"),
        "software_token_mfa_configuration": member(
            "SoftwareTokenMfaConfiguration", "Authenticator apps as a second factor.", default={"enabled": False}
        ),
        "email_mfa_configuration": member("EmailMfaConfiguration", "Email as a second factor.", default=None),
        "web_authn_configuration": member("WebAuthnConfiguration", "Passkeys.", default=None),
        "user_pool_add_ons": member("UserPoolAddOns", "Threat protection.", default={"advanced_security_mode": "OFF"}),
        "user_pool_tier": member("UserPoolTier", "The features and the price.", default="ESSENTIALS"),
        "deletion_protection": member("DeletionProtection", "Whether AWS refuses to delete it.", default="INACTIVE"),
    }
    nested = {
        "From": Nested(name="from_email_address"),
        "UnusedAccountValidityDays": Nested(omit=True),
        "AllowAdminCreateUserOnly": Nested(default=False),
        "DefaultEmailOption": Nested(default="CONFIRM_WITH_CODE"),
        "EmailSendingAccount": Nested(default="COGNITO_DEFAULT"),
        "PasswordHistorySize": Nested(default=0),
    }
    outputs = {
        "arn": arn("Arn"),
        "endpoint": output("Endpoint", "Its tokens' issuer, without `https://`.", recognizable=True),
    }
    for_keys = ("endpoint",)
    plain = """schema lambda_config email_configuration sms_authentication_message verification_message_template
        admin_create_user_config email_mfa_configuration web_authn_configuration"""
    permissions = Permissions(
        write=(
            "cognito-idp:AddCustomAttributes",
            "iam:PassRole",
            "iam:CreateServiceLinkedRole",
            "kms:CreateGrant",
            "kms:DescribeKey",
        )
    )
    unique = False

    id = "{Id}"
    target = {"UserPoolId": "{id}"}
    finds = Read("ListUserPools", "UserPools", MaxResults=60)
    details = [Read("DescribeUserPool", "UserPool"), Read("GetUserPoolMfaConfig")]
    creates = Create("CreateUserPool", "UserPool", later="mfa_configuration")
    updates = [_SETTINGS, Put("SetUserPoolMfaConfig", " ".join(_MFA))]
    deletes = Call("DeleteUserPool")
    tag_calls = TagCalls("TagResource", "UntagResource", ResourceArn="{arn}")
    data = [
        Sometimes("users", Read("ListUsers", "Users", Limit=1)),
        _listed("client", "ListUserPoolClients", "UserPoolClients[].ClientId", "{item}"),
        _listed("group", "ListGroups", "Groups[].GroupName", "{id}/{item}"),
        _listed("identity provider", "ListIdentityProviders", "Providers[].ProviderName", "{id} provider {item}"),
        _listed(
            "resource server",
            "ListResourceServers",
            "ResourceServers[].Identifier",
            "{id} server {item}",
            MaxResults=50,
        ),
        Parts(
            "domains",
            "[Domain, CustomDomain]",
            "the domain {item}",
            id="{id}:{item}",
            removes=Call("DeleteUserPoolDomain", Domain="{item}"),
        ),
    ]

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get("username_attributes") and properties.get("alias_attributes"):
            yield "alias_attributes", "it can't go with `username_attributes`"
        if properties.get("mfa_configuration", "OFF") == "OFF":
            if paths.get(properties, "software_token_mfa_configuration.enabled") is True:
                yield _FACTORS[0], "it needs `mfa_configuration` to be `ON` or `OPTIONAL`"
            if properties.get(_FACTORS[1]):
                yield _FACTORS[1], "it needs `mfa_configuration` to be `ON` or `OPTIONAL`"

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        rest = {name: value for name, value in super().declarable(key, properties).items() if name != "schema"}
        return rest | present({"schema": user_attributes.chosen(properties.get("schema") or [])})

    def tidied(self, document: Reply) -> Reply:
        older = present({new: document.get(old) for old, new in _REPEATED.items()})
        host = f"cognito-idp.{self.connection.region}.{self.connection.dns_suffix}"
        return {name: value for name, value in document.items() if name not in _REPEATED} | present(
            {
                "VerificationMessageTemplate": older | document.get("VerificationMessageTemplate", {}),
                "Endpoint": f"{host}/{document.get('Id')}",
            }
        )

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """Reads still have the forerunner of `temporary_password_validity_days`, and a write can't have both."""
        if paths.get(request, _HISTORY) == 0:  # the lowest tier has no such setting
            request = paths.put(request, _HISTORY, None)
        return paths.put(request, "AdminCreateUserConfig.UnusedAccountValidityDays", None)

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        if live and (declared := desired.properties.get("schema")) is not None and is_known(declared):
            user_attributes.to_add(live.properties.get("schema") or [], declared)
        return None

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted = {**live.properties, **desired.properties, **changes}
        if "schema" in changes:
            for batch in batches(user_attributes.to_add(live.properties.get("schema") or [], changes["schema"]), 25):
                added = user_attributes.SHAPE.write(list(batch), None)
                self.send("AddCustomAttributes", self.facts(live), {"CustomAttributes": added})
        is_on = wanted["mfa_configuration"] != "OFF"
        has_mfa = not changes.keys().isdisjoint([*_MFA, *(_SMS if is_on else ())])
        # Email and passkeys need the new tier and sender. SMS must stop being a factor before its role goes.
        is_last = any(changes.get(name) for name in ("email_mfa_configuration", "web_authn_configuration"))
        if has_mfa and not is_last:
            self._set_mfa(live, desired, wanted)
            document = {**described(live).document, "MfaConfiguration": wanted["mfa_configuration"]}
            live = replace(described(live), document=document)
        if settings := {name: value for name, value in changes.items() if name not in (*_MFA, "schema")}:
            _SETTINGS.apply(self, live, wanted, settings)
        if has_mfa and is_last:
            self._set_mfa(live, desired, wanted)

    def _set_mfa(self, live: Live, desired: Desired, wanted: Values) -> None:
        """Cognito refuses a factor along with `OFF`."""

        def in_api(*names: str) -> dict[str, Any]:
            specs = members_of(self.properties)
            return {specs[n].path: specs[n].to_api(wanted[n]) for n in names if wanted.get(n) is not None}

        body = in_api("mfa_configuration", "web_authn_configuration")
        if wanted["mfa_configuration"] != "OFF":
            body |= in_api(*_FACTORS)
            has_sms = "sms_configuration" in desired.properties or described(live).document.get("SmsMfaConfiguration")
            if has_sms and wanted.get("sms_configuration"):
                body["SmsMfaConfiguration"] = in_api(*_SMS)
        self.send("SetUserPoolMfaConfig", self.facts(live), body)

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if live.properties.get("deletion_protection") == "ACTIVE":
            return (
                "AWS protects it from deletion",
                "First apply a commit that gives it `deletion_protection: INACTIVE`.",
            )
        return None
