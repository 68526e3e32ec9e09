"""The types of SES's first API, which find the same identity as the second's."""

from __future__ import annotations

from gitstate.sdk import TerraformType
from gitstate_aws.resources.mail.sesv2_email_identity import EmailIdentity
from gitstate_aws.terraform.entries import id_from, outputs, setting

_DOMAIN = {"name": "domain"}

TYPES = {
    "aws_ses_domain_identity": TerraformType(EmailIdentity, _DOMAIN, seed=outputs("arn"), marked=False),
    "aws_ses_domain_dkim": setting(
        EmailIdentity,
        _DOMAIN,
        "dkim_signing_attributes",
        seed=id_from("domain"),
        exists=lambda attributes, identity: bool(identity.outputs["dkim_tokens"]),
        lingers=lambda identity: True,
    ),
    "aws_ses_domain_mail_from": setting(EmailIdentity, _DOMAIN, "mail_from_domain", seed=id_from("domain")),
}
