"""What no emulator has of CloudFront and Route 53: origin access identities, DNSSEC, and most of a health check."""

from copy import deepcopy
from datetime import UTC, datetime
from uuid import uuid4

from tests.support.aws.conduct import Answer, Refused, edit, stand_in

_IDENTITY = "CloudFrontOriginAccessIdentity"
_CONFIG = f"{_IDENTITY}Config"
_CHANGE = {"ChangeInfo": {"Id": "/change/C1", "Status": "PENDING", "SubmittedAt": datetime(2030, 1, 1, tzinfo=UTC)}}


def _identities(view):
    return view.memory.setdefault("identities", {})


def _identity(params, view):
    if not (found := _identities(view).get(params["Id"])):
        raise Answer(f"NoSuch{_IDENTITY}", "The specified origin access identity does not exist.", 404)
    if params.get("IfMatch", found["ETag"]) != found["ETag"]:
        raise Answer("PreconditionFailed", "The precondition is false.", 412)
    return found


@stand_in(f"cloudfront:Create{_IDENTITY}")
def an_identity_is_made(params, view):
    id = f"E{uuid4().hex[:13].upper()}"
    item = {"Id": id, "S3CanonicalUserId": uuid4().hex, _CONFIG: params[_CONFIG]}
    return _identities(view).setdefault(id, {_IDENTITY: item, "ETag": uuid4().hex})


stand_in(f"cloudfront:Get{_IDENTITY}")(_identity)


@stand_in(f"cloudfront:Update{_IDENTITY}")
def an_identity_keeps_its_caller_reference(params, view):
    found = _identity(params, view)
    if params[_CONFIG]["CallerReference"] != found[_IDENTITY][_CONFIG]["CallerReference"]:
        raise Refused("IllegalUpdate", "The caller reference can't be changed.")
    found[_IDENTITY][_CONFIG], found["ETag"] = params[_CONFIG], uuid4().hex
    return found


@stand_in(f"cloudfront:Delete{_IDENTITY}")
def an_identity_is_deleted(params, view):
    del _identities(view)[_identity(params, view)[_IDENTITY]["Id"]]
    return {}


@stand_in("cloudfront:ListCloudFrontOriginAccessIdentities")
def identities_are_listed(params, view):
    items = [
        {"Id": item["Id"], "S3CanonicalUserId": item["S3CanonicalUserId"], "Comment": item[_CONFIG]["Comment"]}
        for item in (each[_IDENTITY] for each in _identities(view).values())
    ]
    page = {"Marker": "", "MaxItems": 100, "IsTruncated": False, "Quantity": len(items), "Items": items}
    return {f"{_IDENTITY}List": page}


def _dnssec(params, view):
    unsigned = {"Status": {"ServeSignature": "NOT_SIGNING"}, "KeySigningKeys": []}
    return view.memory.setdefault("dnssec", {}).setdefault(params["HostedZoneId"].rpartition("/")[2], unsigned)


def _key(params, view):
    for key in _dnssec(params, view)["KeySigningKeys"]:
        if key["Name"] == params["Name"]:
            return key
    raise Answer("NoSuchKeySigningKey", "There is no such key.", 404)


def _active(zone):
    return [key for key in zone["KeySigningKeys"] if key["Status"] == "ACTIVE"]


@edit("route53:GetDNSSEC")
def signing_is_shown(params, reply, view):
    reply |= deepcopy(_dnssec(params, view))


@stand_in("route53:CreateKeySigningKey")
def a_key_is_made(params, view):
    key = {"Name": params["Name"], "KmsArn": params["KeyManagementServiceArn"], "Status": params["Status"]}
    key |= {"Flag": 257, "KeyTag": 7, "DSRecord": f"7 13 2 {uuid4().hex.upper()}"}
    _dnssec(params, view)["KeySigningKeys"].append(key)
    return _CHANGE | {"KeySigningKey": key, "Location": "here"}


@stand_in("route53:ActivateKeySigningKey")
def a_key_is_activated(params, view):
    _key(params, view)["Status"] = "ACTIVE"
    return _CHANGE


@stand_in("route53:DeactivateKeySigningKey")
def a_signed_zone_keeps_an_active_key(params, view):
    zone, key = _dnssec(params, view), _key(params, view)
    if zone["Status"]["ServeSignature"] == "SIGNING" and _active(zone) == [key]:
        raise Refused("KeySigningKeyInUse", "It is the only active key.")
    key["Status"] = "INACTIVE"
    return _CHANGE


@stand_in("route53:DeleteKeySigningKey")
def only_an_inactive_key_is_deleted(params, view):
    if (key := _key(params, view))["Status"] != "INACTIVE":
        raise Refused("InvalidKeySigningKeyStatus", "It must be deactivated first.")
    _dnssec(params, view)["KeySigningKeys"].remove(key)
    return _CHANGE


@stand_in("route53:EnableHostedZoneDNSSEC")
def signing_needs_an_active_key(params, view):
    if not _active(zone := _dnssec(params, view)):
        raise Refused("KeySigningKeyWithActiveStatusNotFound", "The zone has no active key.")
    zone["Status"]["ServeSignature"] = "SIGNING"
    return _CHANGE


@stand_in("route53:DisableHostedZoneDNSSEC")
def signing_stops(params, view):
    _dnssec(params, view)["Status"]["ServeSignature"] = "NOT_SIGNING"
    return _CHANGE


def _configs(view):
    """By id. moto forgets alarms and routing controls, and ignores resets and whatever is false."""
    return view.memory.setdefault("health checks", {})


@edit("route53:CreateHealthCheck")
def a_check_gets_the_defaults_of_its_type(params, reply, view):
    kind = params["HealthCheckConfig"]["Type"]
    config = {"Inverted": False, "Disabled": False}
    if kind.startswith(("HTTP", "TCP")):
        config |= {"Port": 443 if "HTTPS" in kind else 80, "EnableSNI": "HTTPS" in kind, "MeasureLatency": False}
        config |= {"RequestInterval": 30, "FailureThreshold": 3}
    check = reply["HealthCheck"]
    _configs(view)[check["Id"]] = check["HealthCheckConfig"] = config | params["HealthCheckConfig"]


@edit("route53:UpdateHealthCheck")
def a_check_is_patched(params, reply, view):
    config = _configs(view).get(params["HealthCheckId"], {})
    config |= {name: value for name, value in params.items() if name not in ("HealthCheckId", "ResetElements")}
    for name in params.get("ResetElements", ()):
        config.pop(name, None)


@edit("route53:GetHealthCheck", "route53:ListHealthChecks")
def a_check_reads_as_it_was_written(params, reply, view):
    if "HealthCheck" not in reply:
        reply.setdefault("IsTruncated", False)
    for check in reply.get("HealthChecks", [reply["HealthCheck"]] if "HealthCheck" in reply else []):
        check["HealthCheckConfig"] = _configs(view).get(check["Id"], check["HealthCheckConfig"])


@stand_in(*(f"cloudfront:List{noun}Policies" for noun in ("Cache", "OriginRequest", "ResponseHeaders")))
def moto_has_no_policies(params, view):
    return {}
