from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Parts,
    Patch,
    Read,
    Sometimes,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)

_TOKENS = "sort(DkimAttributes.Tokens || `[]`)"
_EACH_TOKEN = {f"dkim_token_{n + 1}": output(f"{_TOKENS}[{n}]", "One of them, for a record's name.") for n in range(3)}


class EmailIdentity(DeclaredType):
    name = "aws.sesv2_email_identity"
    doc = "A domain or an address that SES may send from, whichever version of its API made it."
    example = """\
sender:
  type: aws.sesv2_email_identity
  key: {name: shop.example}
"""
    notes = """\
SES verifies a domain by its three DKIM records, and an address by a link that it sends there. A run waits for neither.

Write a record like this for each of `dkim_token_1`, `dkim_token_2` and `dkim_token_3`:

```yaml
resources:
  zone: {type: aws.route53_zone, key: {name: shop.example}}
  sender: {type: aws.sesv2_email_identity, key: {name: shop.example}}
  dkim_1:
    type: aws.route53_record
    key:
      zone_id: ${{ resources.zone.id }}
      name: ${{ resources.sender.dkim_token_1 }}._domainkey.shop.example
      type: CNAME
    properties:
      records: ["${{ resources.sender.dkim_token_1 }}.${{ resources.sender.dkim_zone }}"]
```

An older domain that was verified by a TXT record alone has no tokens until `dkim_signing_attributes` is applied, so add
the records in a later commit. Your own DKIM key can't be declared. One that is set stays, unless config declares
`dkim_signing_attributes`.

No emulator can change `configuration_set_name`, `dkim_signing_attributes`, `mail_from_domain`,
`behavior_on_mx_failure` or `email_forwarding_enabled`, so only their requests are tested.
"""
    key = {"name": keyed("EmailIdentity", "The domain or the address.", pattern=r"^\S*[^\s.]$")}
    properties = {
        "configuration_set_name": member("ConfigurationSetName", "The configuration set for its mail.", default=None),
        "dkim_signing_attributes": member(
            "DkimSigningAttributes",
            "The length of the keys that SES makes.",
            read="DkimAttributes.Tokens && DkimAttributes || `null`",
            picks={"next_signing_key_length": "NextSigningKeyLength"},
            merges=True,
        ),
        "mail_from_domain": member(
            "MailFromDomain",
            "A subdomain for the envelope's sender. It needs MX and SPF records.",
            read="MailFromAttributes.MailFromDomain",
            default=None,
        ),
        "behavior_on_mx_failure": member(
            "BehaviorOnMxFailure",
            "What happens while that MX record is missing.",
            read="MailFromAttributes.BehaviorOnMxFailure",
            default="USE_DEFAULT_VALUE",
        ),
        "email_forwarding_enabled": member(
            "EmailForwardingEnabled",
            "Whether bounces and complaints come by email.",
            read="FeedbackForwardingStatus",
            default=True,
        ),
    }
    outputs = {
        "arn": arn("ses:identity/{name}"),
        "dkim_tokens": output(_TOKENS, "A domain's three DKIM selectors."),
        **_EACH_TOKEN,
        "dkim_zone": output("DkimAttributes.SigningHostedZone || 'dkim.amazonses.com'", "Where their records point."),
    }
    for_keys = tuple(_EACH_TOKEN)
    plain = "mail_from_domain"

    service = "sesv2"
    iam_prefix = "ses"
    finds = Read("GetEmailIdentity")
    scans = Read(
        "ListEmailIdentities", "EmailIdentities[?IdentityType != 'MANAGED_DOMAIN'].{EmailIdentity: IdentityName}"
    )
    creates = Create("CreateEmailIdentity", "@", taken="AlreadyExistsException")
    updates = [
        Patch("PutEmailIdentityConfigurationSetAttributes", "configuration_set_name"),
        Patch(
            Call("PutEmailIdentityDkimSigningAttributes", SigningAttributesOrigin="AWS_SES"),
            "dkim_signing_attributes=SigningAttributes",
        ),
        Patch(
            "PutEmailIdentityMailFromAttributes",
            "mail_from_domain behavior_on_mx_failure",
            also="mail_from_domain behavior_on_mx_failure",
        ),
        Patch("PutEmailIdentityFeedbackAttributes", "email_forwarding_enabled"),
    ]
    deletes = Call("DeleteEmailIdentity")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceArn="{arn}")
    data = [
        Sometimes("its verification, with any DKIM keys", "VerifiedForSendingStatus"),
        Parts("sending policies", "keys(Policies || `{}`)", "the sending policy {item}"),
    ]
    terraform = InTerraform(key={"name": "email_identity"})
    absent = ("NotFoundException",)
    passing = {"ConcurrentModificationException": 1}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """A name is taken off by leaving it out."""
        return {name: value for name, value in request.items() if value != ""}
