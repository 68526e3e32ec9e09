from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Query, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Each, Parts, Patch, Read, TagCalls, arn, composed, keyed, member
from gitstate_aws.fields import list_of, matching, unordered
from gitstate_aws.resources.identity.identity_providers import IdentityProvider, end_of_arn

_SCHEME = "https://"


class OpenIdConnectProvider(IdentityProvider):
    name = "aws.iam_openid_connect_provider"
    doc = "Lets roles trust the tokens of an issuer, such as GitHub Actions or an EKS cluster. Its `id` is its ARN."
    example = """\
github:
  type: aws.iam_openid_connect_provider
  key: {url: "https://token.actions.githubusercontent.com"}
  properties: {client_id_list: [sts.amazonaws.com]}
"""
    notes = """\
An account has one provider for each URL, so let one project declare it, and the others look it up. One that others'
roles trust is deleted only with `deletion: force`.

`url` refers to the key as config spells it. A trust policy's conditions want it without `https://`, which is `issuer`.
"""
    key = {
        "url": keyed(
            "Url",
            "The issuer's URL, as its tokens have it. `https://` may be left out.",
            shape=end_of_arn(r"^(https://)?(?!\w+://)[^\s?#/][^\s?#]*$"),
            read="Arn",
            spell=lambda url: url.removeprefix(_SCHEME),
        )
    }
    properties = {
        "client_id_list": member("ClientIDList", "The audiences that a token may name.", default=[]),
        "thumbprint_list": member(
            "ThumbprintList",
            "SHA-1 hashes of certificates, for an issuer whose authority AWS doesn't know. With none, IAM fetches one.",
            schema={**list_of(matching("^[0-9a-fA-F]{40}$")), "maxItems": 5},
            normalize=lambda hashes: unordered(map(str.lower, hashes)),
            satisfies=lambda live, declared: not declared,
            open_ended=True,
        ),
    }
    id = "arn:{partition}:iam::{account}:oidc-provider/{url}"
    outputs = {
        "arn": arn(id),
        "issuer": composed("{url}", "The URL without `https://`.", recognizable=True),
    }
    plain = "url client_id_list thumbprint_list"

    target = {"OpenIDConnectProviderArn": "{arn}"}
    finds = Read("GetOpenIDConnectProvider", OpenIDConnectProviderArn="{arn}")
    scans = Read("ListOpenIDConnectProviders", "OpenIDConnectProviderList")
    creates = Create("CreateOpenIDConnectProvider", taken="EntityAlreadyExists")
    updates = [
        Each(
            "client_id_list",
            Call("AddClientIDToOpenIDConnectProvider", ClientID="{item}"),
            Call("RemoveClientIDFromOpenIDConnectProvider", ClientID="{item}"),
        ),
        Patch("UpdateOpenIDConnectProviderThumbprint", "thumbprint_list"),
    ]
    deletes = Call("DeleteOpenIDConnectProvider")
    tag_calls = TagCalls("TagOpenIDConnectProvider", "UntagOpenIDConnectProvider")
    data = [Parts("audiences that others added", "ClientIDList", "the audience {item}", declared_in="client_id_list")]

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return request | {"Url": _SCHEME + request["Url"]} if "Url" in request else request

    def scan(self) -> Iterable[Query]:
        return [Query({"url": _SCHEME + query.key["url"]}) for query in super().scan()]
