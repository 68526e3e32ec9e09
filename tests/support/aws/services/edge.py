"""Route 53, ACM and CloudFront as AWS has them, and bucket policies for the inventory."""

import re
from collections import defaultdict
from copy import deepcopy

from botocore.exceptions import ClientError

from tests.support.aws.conduct import ACTIONS, MOTO_REFUSALS, Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of

ACTIONS["cloudfront:CreateDistributionWithTags"] = "cloudfront:CreateDistribution"
MOTO_REFUSALS.append("HostedZoneNotEmpty")

_PAGE = 3  # unless `memory["record page"]` says otherwise
_EXCLUSIVE = ("Failover", "Region", "GeoLocation")
_TXT = re.compile(r'("(\\[0-7]{3}|\\[^0-9]|[ !#-\[\]-~]){0,255}"( |$))+')


def _without_notes(pairs):
    """What gitstate notes on an object beside its mark."""
    notes = ("gitstate:released", "gitstate:validation-zone", "gitstate:former-validation-zone")
    return {name: value for name, value in tags_of(pairs).items() if name not in notes}


def _stored(name):
    return name.lower().replace("*", r"\052").rstrip(".") + "."


def _place(name, type="", identifier=""):
    return ".".join(reversed(_stored(name).split(".")[:-1])) + ".", type, identifier


def _place_of(item):
    return _place(item["Name"], item["Type"], item.get("SetIdentifier", ""))


def records_in(route53, zone):
    """In Route 53's order, or `None` if there is no such zone."""
    try:
        items = route53.list_resource_record_sets(HostedZoneId=zone, MaxItems="10000")["ResourceRecordSets"]
    except ClientError:
        return None
    return sorted((item | {"Name": _stored(item["Name"])} for item in items), key=_place_of)


@lister("route53")
def zones_and_records(client):
    route53 = client("route53")
    for zone in every(route53, "list_hosted_zones", "HostedZones"):
        found = route53.list_tags_for_resource(ResourceType="hostedzone", ResourceId=zone["Id"].rpartition("/")[2])
        yield "aws.route53_zone", zone["Name"][:-1], _without_notes(found["ResourceTagSet"].get("Tags"))
        for item in records_in(route53, zone["Id"]):
            if item["Name"] != zone["Name"] or item["Type"] not in ("NS", "SOA"):
                yield "aws.route53_record", item["Name"][:-1].replace(r"\052", "*"), {}


@stand_in("route53:ListResourceRecordSets")
def records_come_in_pages_with_three_tokens(params, view):
    if (items := records_in(view.client("route53"), params["HostedZoneId"])) is None:
        return None
    if "StartRecordName" in params:
        start = _place(*(params.get(f"StartRecord{part}", "") for part in ("Name", "Type", "Identifier")))
        items = [item for item in items if _place_of(item) >= start]
    size = min(int(params.get("MaxItems", 300)), view.memory.get("record page", _PAGE))
    page = {"ResourceRecordSets": items[:size], "IsTruncated": len(items) > size, "MaxItems": str(size)}
    for after in items[size : size + 1]:
        page |= {"NextRecordName": after["Name"], "NextRecordType": after["Type"]}
        page |= {"NextRecordIdentifier": after["SetIdentifier"]} if "SetIdentifier" in after else {}
    return page


@rule("route53:ChangeResourceRecordSets")
def a_batch_of_changes_is_checked_as_a_whole(params, view):
    if (items := records_in(view.client("route53"), params["HostedZoneId"])) is None:
        return
    records = {_place_of(item): item for item in items}
    apex = next(place[0] for place in records if place[1] == "SOA")
    for change in params["ChangeBatch"]["Changes"]:
        item = change["ResourceRecordSet"] | {"Name": _stored(change["ResourceRecordSet"]["Name"])}
        place, tried = _place_of(item), f"Tried to {change['Action'].lower()} resource record set {item['Name']} but"
        if change["Action"] == "DELETE":
            if (old := records.pop(place, None)) != item:
                why = "the values provided do not match the current values" if old else "it was not found"
                raise Answer("InvalidChangeBatch", f"{tried} {why}")
        elif change["Action"] == "CREATE" and place in records:
            raise Answer("InvalidChangeBatch", f"{tried} it already exists")
        else:
            _check_record(item, [other for other in records if other[0] == place[0] and other != place])
            records[place] = item
    routed = [(place[:2], item) for place, item in records.items() if place[2]]
    slots = [(place, str(item[name])) for place, item in routed for name in _EXCLUSIVE if name in item]
    policies = {(place, name) for place, item in routed for name in (*_EXCLUSIVE, "Weight") if name in item}
    if len(set(slots)) < len(slots) or len(dict(policies)) < len(policies):
        raise Refused("InvalidChangeBatch", "Records of one name and type need one routing policy, and a slot each.")
    if not {(apex, "NS", ""), (apex, "SOA", "")} <= records.keys():
        raise Refused("InvalidChangeBatch", "A HostedZone must contain an NS and an SOA record for the zone itself.")


def _check_record(item, neighbours):
    if item.keys() & {"AliasTarget", "TTL", "ResourceRecords"} not in ({"AliasTarget"}, {"TTL", "ResourceRecords"}):
        raise Refused("InvalidInput", "Expected exactly one of AliasTarget, or all of TTL and ResourceRecords")
    if item["Type"] == "TXT" and not all(_TXT.fullmatch(each["Value"]) for each in item.get("ResourceRecords", ())):
        raise Refused("InvalidChangeBatch", "A TXT value is quoted strings of up to 255 characters")
    for _, type, identifier in neighbours:
        if "CNAME" in (type, item["Type"]) if type != item["Type"] else not (identifier and "SetIdentifier" in item):
            raise Refused("InvalidChangeBatch", f"RRSet {item['Name']} conflicts with another of the same name")


@rule("route53:CreateHostedZone")
def a_caller_reference_is_used_once(params, view):
    used = view.memory.setdefault("zone references", set())
    if params["CallerReference"] in used or len(params["CallerReference"]) > 128:
        raise Refused("HostedZoneAlreadyExists", "A hosted zone has already been created with this reference.", 409)
    used.add(params["CallerReference"])


@edit("route53:CreateHostedZone")
def a_zones_name_servers_can_be_changed(params, reply, view):
    """moto deletes only records that it has been sent."""
    route53, zone = view.client("route53"), reply["HostedZone"]["Id"]
    changes = [{"Action": "UPSERT", "ResourceRecordSet": records_in(route53, zone)[0]}]
    route53.change_resource_record_sets(HostedZoneId=zone, ChangeBatch={"Changes": changes})


@rule("route53:ChangeTagsForResource")
def zone_tags_go_ten_at_a_time(params, view):
    if any(len(params.get(name, ())) > 10 for name in ("AddTags", "RemoveTagKeys")):
        raise Refused("InvalidInput", "Member must have length less than or equal to 10")


@lister("acm")
def certificates(client):
    acm = client("acm")
    for arn in every(acm, "list_certificates", "CertificateSummaryList[].CertificateArn"):
        tags = _without_notes(acm.list_tags_for_certificate(CertificateArn=arn)["Tags"])
        yield "aws.acm_certificate", tags.get("Name"), tags


def _requests(view):
    """By ARN: each request, with how often it has been read and any `Status` that a test gave it."""
    return view.memory.setdefault("certificates", {})


@stand_in("ec2:DescribeRegions")
def few_regions_are_enabled(params, view):
    return {"Regions": [{"RegionName": "us-east-1"}, {"RegionName": "eu-west-1"}]}


@edit("acm:RequestCertificate")
def a_request_is_remembered(params, reply, view):
    _requests(view)[reply["CertificateArn"]] = params | {"reads": 0}


@edit("acm:ListCertificates")
def only_rsa_certificates_of_the_usual_roots_are_listed_by_default(params, reply, view):
    kinds, listed = params.get("Includes", {}).get("keyTypes", ["RSA_1024", "RSA_2048"]), []
    for item in reply["CertificateSummaryList"]:
        if request := _requests(view).get(item["CertificateArn"], {}):
            names = [request["DomainName"], *request.get("SubjectAlternativeNames", ())]
            item |= {"SubjectAlternativeNameSummaries": names, "HasAdditionalSubjectAlternativeNames": False}
            item["Status"] = request.get("Status", "PENDING_VALIDATION")
        is_rooted = request.get("RootHierarchyType") in params.get("RootHierarchyTypes", [None])
        listed += [item] if is_rooted and request.get("KeyAlgorithm", "RSA_2048") in kinds else []
    reply["CertificateSummaryList"] = listed


@edit("acm:DescribeCertificate")
def a_certificate_is_issued_once_its_records_are_public(params, reply, view):
    item = reply["Certificate"]
    item["InUseBy"] = _users(view, item["CertificateArn"])
    if not (request := _requests(view).get(item["CertificateArn"])):
        return
    request["reads"] += 1
    item["KeyAlgorithm"] = request.get("KeyAlgorithm", "RSA_2048").replace("_", "-")
    item["Status"] = request.get("Status", "PENDING_VALIDATION")
    proofs = {option["ResourceRecord"]["Name"] for option in item["DomainValidationOptions"]}
    for option in item["DomainValidationOptions"]:
        option["ValidationMethod"] = request.get("ValidationMethod", "EMAIL")
        if request["reads"] == 1 or option["ValidationMethod"] == "EMAIL":
            del option["ResourceRecord"]
    if "Status" not in request and not view.memory.get("undelegated"):
        route53 = view.client("route53")
        zones = every(route53, "list_hosted_zones", "HostedZones[?!(Config.PrivateZone)].Id")
        if proofs <= {record["Name"] for zone in zones for record in records_in(route53, zone)}:
            request["Status"] = "ISSUED"


@rule("acm:DeleteCertificate")
def a_certificate_must_be_unused(params, view):
    if _users(view, params["CertificateArn"]):
        raise Refused("ResourceInUseException", f"Certificate {params['CertificateArn']} is in use.")


@lister("cloudfront")
def distributions_and_controls(client):
    cloudfront = client("cloudfront")
    for arn in every(cloudfront, "list_distributions", "DistributionList.Items[].ARN"):
        tags = tags_of(cloudfront.list_tags_for_resource(Resource=arn)["Tags"].get("Items"))
        yield "aws.cloudfront_distribution", tags.get("Name"), tags
    for item in cloudfront.list_origin_access_controls()["OriginAccessControlList"].get("Items", ()):
        marks = dict(re.findall(r"\[(gitstate:owner)=(.+)\]$", item.get("Description", "")))
        yield "aws.cloudfront_origin_access_control", item["Name"], marks


def _configs(view):
    """By id. moto forgets parts of a configuration, and never changes an ETag."""
    return view.memory.setdefault("distributions", {})


def _etag(view, id, step=0):
    versions = view.memory.setdefault("etags", defaultdict(int))
    versions[id] += step
    return f"E{id}V{versions[id]}"


def _users(view, certificate):
    return [id for id, each in _configs(view).items() if certificate in each.get("ViewerCertificate", {}).values()]


def _behaviors(config):
    return [config["DefaultCacheBehavior"], *config.get("CacheBehaviors", {}).get("Items", ())]


def _is_miscounted(value):
    if isinstance(value, dict):
        wrong = "Quantity" in value and value["Quantity"] != len(value.get("Items", ()))
        return wrong or any(map(_is_miscounted, value.values()))
    return isinstance(value, list) and any(map(_is_miscounted, value))


@rule("cloudfront:CreateDistributionWithTags", "cloudfront:UpdateDistribution")
def a_configuration_must_be_sound(params, view):
    config = params.get("DistributionConfigWithTags", params)["DistributionConfig"]
    aliases = set(config.get("Aliases", {}).get("Items", ()))
    certificate = config.get("ViewerCertificate", {}).get("ACMCertificateArn", "")
    if _is_miscounted(config):
        raise Refused("InconsistentQuantities", "The value of Quantity and the size of Items don't match.")
    for origin in config["Origins"]["Items"]:
        if len(origin.keys() & {"S3OriginConfig", "CustomOriginConfig", "VpcOriginConfig"}) != 1:
            raise Refused("InvalidArgument", "An origin has exactly one kind of configuration.")
    for behavior in _behaviors(config):
        older = behavior.keys() & {"ForwardedValues", "MinTTL"}
        if len(older) != (0 if behavior.get("CachePolicyId") else 2):
            raise Refused("InvalidArgument", "A behavior has a cache policy, or ForwardedValues and MinTTL.")
    if aliases or certificate:
        request = _requests(view).get(certificate, {})
        names = {request.get("DomainName"), *request.get("SubjectAlternativeNames", ())}
        covered = all(names & {alias, f"*.{alias.partition('.')[2]}"} for alias in aliases)
        if request.get("Status") != "ISSUED" or ":us-east-1:" not in certificate or not covered:
            raise Refused("InvalidViewerCertificate", "It must be issued, in us-east-1, and cover the aliases.")
    for id, other in _configs(view).items():
        if id != params.get("Id") and aliases & set(other.get("Aliases", {}).get("Items", ())):
            raise Refused("CNAMEAlreadyExists", "A CNAME is already associated with a different resource.", 409)


@rule("cloudfront:UpdateDistribution")
def an_update_names_even_optional_members(params, view):
    config = params["DistributionConfig"]
    needs = [(config, {"Aliases", "CacheBehaviors", "CustomErrorResponses", "Logging", "Restrictions", "WebACLId"})]
    needs += [(origin, {"CustomHeaders", "OriginPath"}) for origin in config["Origins"]["Items"]]
    needs += [(each, {"SmoothStreaming", "FieldLevelEncryptionId", "Compress"}) for each in _behaviors(config)]
    if missing := [name for part, names in needs for name in names - part.keys()]:
        raise Refused("IllegalUpdate", f"{missing[0]} is missing for the resource")


@rule(
    *(f"cloudfront:{verb}{noun}" for verb in ("Update", "Delete") for noun in ("Distribution", "OriginAccessControl"))
)
def a_write_needs_the_current_etag(params, view):
    if params.get("IfMatch") != _etag(view, params["Id"]):
        raise Answer("PreconditionFailed", "The precondition in one or more of the request fields is false.", 412)


@rule("cloudfront:DeleteDistribution")
def a_distribution_must_be_disabled_and_deployed(params, view):
    if _configs(view).get(params["Id"], {}).get("Enabled") or params["Id"] in view.transitions:
        raise Refused("DistributionNotDisabled", "The distribution has not been disabled.", 409)


@rule("cloudfront:DeleteOriginAccessControl")
def a_control_must_be_unused(params, view):
    origins = [origin for config in _configs(view).values() for origin in config["Origins"]["Items"]]
    if any(origin.get("OriginAccessControlId") == params["Id"] for origin in origins):
        raise Refused("OriginAccessControlInUse", "It is in use by one or more distributions.", 409)


@edit("cloudfront:CreateDistributionWithTags", "cloudfront:UpdateDistribution")
def a_change_is_in_progress_for_one_read(params, reply, view):
    item = reply["Distribution"]
    config = deepcopy(params.get("DistributionConfigWithTags", params)["DistributionConfig"])
    for behavior in _behaviors(config):
        behavior.get("AllowedMethods", {}).get("Items", []).reverse()
    for origin in config["Origins"]["Items"]:
        origin.setdefault("OriginShield", {"Enabled": False})
        origin.get("S3OriginConfig", {}).setdefault("OriginReadTimeout", 30)
    if (viewer := config.get("ViewerCertificate", {})).get("CloudFrontDefaultCertificate"):
        viewer |= {"SSLSupportMethod": "vip", "CertificateSource": "cloudfront"}
    _configs(view)[item["Id"]] = item["DistributionConfig"] = config
    item["Status"] = view.transitions[item["Id"]] = "InProgress"
    reply["ETag"] = _etag(view, item["Id"], 1)


@edit("cloudfront:GetDistribution", "cloudfront:GetDistributionConfig")
def a_distribution_reads_as_it_was_written(params, reply, view):
    item = reply.get("Distribution", reply)
    item["DistributionConfig"] = _configs(view).get(params["Id"], item["DistributionConfig"])
    reply["ETag"] = _etag(view, params["Id"])
    if "Status" in item:
        item["Status"] = view.transitions.pop(params["Id"], "Deployed")


@edit("cloudfront:DeleteDistribution")
def a_deleted_distribution_holds_nothing(params, reply, view):
    _configs(view).pop(params["Id"], None)


@edit("cloudfront:GetOriginAccessControl", "cloudfront:UpdateOriginAccessControl")
def a_control_gets_a_new_etag_with_each_update(params, reply, view):
    reply["ETag"] = _etag(view, params["Id"], step="IfMatch" in params)


@lister("s3")
def bucket_policies(client):
    s3 = client("s3")
    for name in every(s3, "list_buckets", "Buckets[].Name"):
        try:
            s3.get_bucket_policy(Bucket=name)
        except ClientError:
            continue
        yield "aws.s3_bucket_policy", name, {}
