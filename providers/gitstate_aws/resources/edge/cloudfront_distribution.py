from __future__ import annotations

import uuid
from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Live, ProviderError, Span, Unfinished, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Data, DeclaredType, Read, Sighting, Status, TagCalls, arn, output
from gitstate_aws.fields import allow
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge import origin_headers
from gitstate_aws.resources.edge.distribution_config import MEMBERS
from gitstate_aws.tags import Tags

_ALIAS_ZONE_IN_CHINA = "Z3RFFRIM2A3IF5"
_ALIAS_ZONE = "Z2FDTNDATAQYW2"
_CERTIFICATE_REGION = "us-east-1"
_MOVING_AN_ALIAS = (
    "First apply this distribution with its certificate and without the alias. Move the alias with `aws cloudfront"
    " associate-alias`, and then commit the move. Or accept the gap, and first apply a commit that drops the alias"
    " and its DNS record."
)


class Distribution(DeclaredType):
    name = "aws.cloudfront_distribution"
    doc = "A CloudFront distribution, which serves and caches its origins' content. Its `id` is the distribution's id."
    example = """\
cdn:
  type: aws.cloudfront_distribution
  key:
    tags: {Name: shop-cdn}
  properties:
    enabled: true
    origin:
      - origin_id: app
        domain_name: app.shop.example
        custom_origin_config: {origin_protocol_policy: https-only}
    default_cache_behavior:
      target_origin_id: app
      cache_policy_id: 658327ea-f89d-4fab-a63d-7e88639e58f6  # AWS's CachingOptimized
"""
    notes = """\
gitstate waits until each change is deployed, which takes minutes. A distribution is disabled before it is deleted,
which is one more deployment. CloudFront can't search by tag, so a read costs a call for each distribution there is.

An update sends the whole configuration back, under the ETag that it was read with. Settings that have no property here
are kept, including those inside an origin (by its `origin_id`) or a behavior (by its `path_pattern`): Origin Shield,
VPC origins and signed URLs, for example. So are an origin's headers, until config has `origin_custom_headers`. Within a
declared block, a setting that is left out has its default; `viewer_protocol_policy` is `redirect-to-https`, and
`minimum_protocol_version` is `TLSv1.2_2021`.

Only one distribution can have an alias, so a plan that takes one from an enabled distribution is refused. To move it
with no gap, give the new distribution its certificate, run `aws cloudfront associate-alias`, and then commit the move
and the DNS record's new target. Or first apply a commit that drops the alias and its record: CloudFront refuses an
alias whose record points at another distribution.

`types --policy` leaves out the actions in WAF, S3 and Lambda that CloudFront may ask of the caller for `web_acl_id`,
`logging_config` and `lambda_function_association`.

For a private bucket, give the origin an `aws.cloudfront_origin_access_control`, and admit the distribution's `arn` in
an `aws.s3_bucket_policy`. That policy follows the deployment, so declare a new bucket's a commit before moving to it.
"""
    key = {"tags": tags.KEY}
    properties = {**MEMBERS.fields, origin_headers.NAME: origin_headers.FIELD}
    outputs = {
        "arn": arn("arn:{partition}:cloudfront::{account}:distribution/{id}", "The distribution's ARN."),
        "domain_name": output("DomainName", "Its host name under cloudfront.net.", recognizable=True),
        "hosted_zone_id": output("Zone", "The `zone_id` for an alias record that points at it."),
    }
    permissions = allow(
        "cloudfront",
        read="GetDistribution",
        write="GetDistributionConfig UpdateDistribution",
        also=allow("acm", write="DescribeCertificate ListCertificates"),
    )
    plain = """
        origin origin_group default_cache_behavior ordered_cache_behavior aliases viewer_certificate
        default_root_object custom_error_response restrictions logging_config"""
    timeout = 3600

    service = "cloudfront"
    is_global = True
    id = "{Id}"
    id_suffices = True
    finds = Read("ListDistributions", "DistributionList.Items")
    status = Status("Status", ready="Deployed")
    creates = Create("CreateDistributionWithTags", needs="CreateDistribution")
    deletes = Call("DeleteDistribution")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", Resource="{arn}")
    data = [Data("the aliases that no commit declared")]
    absent = ("NoSuchDistribution", "NoSuchResource")
    passing = {
        "PreconditionFailed": 1,  # changed since its ETag was read
        "InvalidViewerCertificate": 2,  # issued only just now
        "CNAMEAlreadyExists": 10,
        "DistributionNotDisabled": 6,
    }

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        reply = self.api.get("GetDistribution", Id=sighting.document["Id"])
        return self._distribution(reply["Distribution"], sighting.tagged or {}) if reply else None

    def _distribution(self, item: Reply, tagged: Tags) -> Live:
        zone = _ALIAS_ZONE_IN_CHINA if self.connection.partition == "aws-cn" else _ALIAS_ZONE
        config = item["DistributionConfig"]
        properties = {**MEMBERS.properties(config), origin_headers.NAME: origin_headers.read(config)}
        return self.described(Sighting(item | {"Zone": zone}, {}), tagged, properties)

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        """Refuse an alias that another serves: nothing would answer for it until both are deployed."""
        gained = _aliases(desired.properties.get("aliases")) - _aliases(live and live.properties.get("aliases"))
        for other in self.items(self.finds, {}) if gained else ():
            if other["Enabled"] and (served := gained & _aliases(other["Aliases"].get("Items"))):
                cause = f"{other['Id']} serves {min(served)}, which would go unserved for minutes while it moves."
                raise ProviderError(cause, _MOVING_AN_ALIAS)

    def create(self, desired: Desired) -> Live:
        tagged = tags.at_creation(desired)
        config = MEMBERS.changed({"CallerReference": str(uuid.uuid4())}, self.defaults() | dict(desired.properties))
        config = origin_headers.written(config, desired.properties)
        request = {"DistributionConfig": config, "Tags": {"Items": tags.to_pairs(tagged)}}
        reply = self.api.write("CreateDistributionWithTags", DistributionConfigWithTags=request)
        return self._distribution(reply["Distribution"], tagged)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self._update(live.id, self.api.read("GetDistributionConfig", Id=live.id), changes)

    def _update(self, id: str, current: Reply, changes: Values) -> None:
        config = origin_headers.written(MEMBERS.changed(current["DistributionConfig"], changes), changes)
        self.api.write("UpdateDistribution", Id=id, IfMatch=current["ETag"], DistributionConfig=config)

    def parts(self, live: Live) -> dict[str, str]:
        lists = [each.get("aliases") for each in live.declared]
        if not is_known(lists):
            return {}
        others = _aliases(live.properties.get("aliases")).difference(*map(_aliases, lists))
        return {f"{live.id}/{alias}": f"the alias {alias}" for alias in sorted(others)}

    def remove(self, live: Live, force: bool) -> None:
        current = self.api.read("GetDistributionConfig", Id=live.id)
        if current["DistributionConfig"]["Enabled"]:
            self._update(live.id, current, {"enabled": False})
            raise Unfinished(f"{live.id} to be disabled")
        self.api.write("DeleteDistribution", Id=live.id, IfMatch=current["ETag"])

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        return [Span(f"CloudFront alias {alias}") for alias in sorted(_aliases(values.get("aliases")))]

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        viewer = properties.get("viewer_certificate", {})
        if isinstance(viewer, dict):
            acm = viewer.get("acm_certificate_arn")
            if isinstance(acm, str) and acm.startswith("arn:aws:") and f":acm:{_CERTIFICATE_REGION}:" not in acm:
                yield "viewer_certificate", f"give the certificate a provider whose region is {_CERTIFICATE_REGION}"
            if properties.get("aliases") and not (acm or viewer.get("iam_certificate_id")):
                yield "aliases", "they need a certificate that covers them, in `viewer_certificate`"
        origins = [properties.get(name, []) for name in ("origin", "origin_group")]
        ids = [block.get("origin_id") for blocks in origins for block in _blocks(blocks)]
        are_known = is_known(ids) and all(
            isinstance(each, list) and len(each) == len(_blocks(each)) for each in origins
        )
        if are_known and len(set(ids)) < len(ids):
            yield "origin", "two have the same `origin_id`"
        headers = properties.get(origin_headers.NAME)
        if are_known and isinstance(headers, dict):
            for id in sorted(headers.keys() - {block.get("origin_id") for block in _blocks(origins[0])}):
                yield origin_headers.NAME, f"no `origin` has the `origin_id` {id}"
        for name in ("default_cache_behavior", "ordered_cache_behavior"):
            for behavior in _blocks(properties.get(name)):
                target = behavior.get("target_origin_id")
                if are_known and isinstance(target, str) and target not in ids:
                    yield name, f"`target_origin_id` must be one of: {', '.join(map(str, ids))}"
                older = behavior.keys() & {"forwarded_values", "min_ttl", "default_ttl", "max_ttl"}
                if older if "cache_policy_id" in behavior else "forwarded_values" not in older:
                    yield name, "give either `cache_policy_id`, or `forwarded_values` with any TTLs"


def _aliases(value: object) -> set[str]:
    """Those that are known, in one spelling."""
    known = [alias for alias in value if isinstance(alias, str)] if isinstance(value, list) else []
    return set(MEMBERS.fields["aliases"].canonical(known))


def _blocks(value: object) -> list[Values]:
    """Those that are known to be mappings, of one or a list."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
