from __future__ import annotations

from typing import Any

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Unfinished, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    POLICY,
    Always,
    Batch,
    Call,
    Converted,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Patch,
    Read,
    Scalar,
    Status,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import BOOLEAN, KEY_ACTIONS, TEXT, key_id, list_of, one_of, record
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases import deferred

_MASTER, _SECURITY = "master_user_options_wo", "advanced_security_options"
_GONE = "ValidationException:Domain not found"  # as the tag calls say it
_LOG = record(
    "log_type",
    "cloudwatch_log_group_arn",
    log_type=one_of("INDEX_SLOW_LOGS", "SEARCH_SLOW_LOGS", "ES_APPLICATION_LOGS", "AUDIT_LOGS"),
    cloudwatch_log_group_arn=TEXT,
    enabled=BOOLEAN,
)
_NODE_TYPE = Nested(shape=Scalar(TEXT, spell=lambda name: name.replace(".elasticsearch", ".search")))
_OFF = Nested(default=False)
# What AWS refuses, or doesn't report, while a switch of the same property is off.
_SWITCHES: dict[str, dict[str, tuple[str, ...]]] = {
    "cluster_config": {
        "dedicated_master_enabled": ("dedicated_master_count", "dedicated_master_type"),
        "zone_awareness_enabled": ("zone_awareness_config",),
        "warm_enabled": ("warm_count", "warm_type"),
    },
    "domain_endpoint_options": {"custom_endpoint_enabled": ("custom_endpoint", "custom_endpoint_certificate_arn")},
    "cognito_options": {"enabled": ("user_pool_id", "identity_pool_id", "role_arn")},
    "encrypt_at_rest": {"enabled": ("kms_key_id",)},
}
_TUNABLE = {"iops": ("gp3", "io1"), "throughput": ("gp3",)}


def _log_request(logs: list[Values]) -> Values:
    wanted = (each for each in logs if each.get("enabled", True))
    return {
        each["log_type"]: {"CloudWatchLogsLogGroupArn": each["cloudwatch_log_group_arn"], "Enabled": True}
        for each in wanted
    }


def _logs(found: Values) -> list[Values]:
    groups = {name: each.get("CloudWatchLogsLogGroupArn", "") for name, each in found.items() if each.get("Enabled")}
    return [{"log_type": name, "cloudwatch_log_group_arn": groups[name].removesuffix(":*")} for name in sorted(groups)]


def _is_undone(before: Values | None, after: Values | None) -> bool:
    """Encryption and access control can be turned on in place, but never off or over to another key."""
    before, after = before or {}, after or {}
    is_rekeyed = after.get("kms_key_id") not in (None, before.get("kms_key_id"))
    return bool(before.get("enabled")) and (after.get("enabled") is False or is_rekeyed)


class Domain(DeclaredType):
    name = "aws.opensearch_domain"
    doc = "An OpenSearch or Elasticsearch cluster. Its `id` is its name."
    example = """\
search:
  type: aws.opensearch_domain
  key: {name: catalog}
  properties:
    engine_version: OpenSearch_2.19
    cluster_config: {instance_type: t3.small.search, instance_count: 1}
    ebs_options: {ebs_enabled: true, volume_type: gp3, volume_size: 20}
    encrypt_at_rest: {enabled: true}
    node_to_node_encryption: {enabled: true}
    domain_endpoint_options: {enforce_https: true}
"""
    notes = """\
It also serves for Terraform's `aws_elasticsearch_domain`, whose `elasticsearch_version` is `engine_version` here. Node
types may end in `.search` or `.elasticsearch`.

A delete takes the automatic snapshots along, and a new domain gets another endpoint. A new `engine_version` is an
upgrade in place, and never a replace: AWS refuses one that it has no path for. Many changes move the data to new nodes,
which can take longer than the default `timeout` of three hours.

AWS keeps a nested member that it isn't sent, so dropping one such as `instance_count` is refused. Some have a default:
`enforce_https` is on, as in Terraform, and the switches for kinds of node, zones, standby, a custom endpoint, anonymous
access, the internal user database and service updates are off.

No read shows the master user, so it stands beside `advanced_security_options`, and not inside. Its version is kept
in a `gitstate:` tag. SAML, JWT and Identity Center settings are left as they are.

No emulator upgrades a domain or shows `ip_address_type`, so tests check only the requests for those.
"""
    key = {"name": keyed("DomainName", "The name.", pattern=r"^[a-z][a-z0-9-]{2,27}$")}
    properties = {
        "engine_version": member(
            "EngineVersion",
            "Such as `OpenSearch_2.19`. A bare `7.10` is Elasticsearch's.",
            schema={**TEXT, "pattern": r"^((OpenSearch|Elasticsearch)_)?\d+\.\d+$"},
            spell=lambda version: version if "_" in version else f"Elasticsearch_{version}",
            open_ended=True,
        ),
        "cluster_config": member("ClusterConfig", "Its nodes.", merges=True),
        "ebs_options": member("EBSOptions", "Each data node's volume, with its size in GiB.", merges=True),
        "vpc_options": member(
            "VPCOptions",
            "Where it is, in place of a public endpoint. It can't move into a VPC or out of one.",
            picks={"subnet_ids": "SubnetIds", "security_group_ids": "SecurityGroupIds"},
            immutable=lambda before, after: bool(before) != bool(after),
            merges=True,
            holds=True,
        ),
        "ip_address_type": member("IPAddressType", "AWS refuses to go back from `dualstack`."),
        "access_policies": member("AccessPolicies", "Who may send it requests.", shape=POLICY, default=None),
        "encrypt_at_rest": member(
            "EncryptionAtRestOptions",
            "Turning it off, or another key, needs a new domain.",
            picks={"enabled": "Enabled", "kms_key_id": "KmsKeyId"},
            immutable=_is_undone,
            merges=True,
            holds=True,
        ),
        "node_to_node_encryption": member(
            "NodeToNodeEncryptionOptions", "Turning it off needs a new domain.", immutable=_is_undone, merges=True
        ),
        "domain_endpoint_options": member("DomainEndpointOptions", "TLS, and a host name of your own.", merges=True),
        _SECURITY: member(
            "AdvancedSecurityOptions",
            "Fine-grained access control. Turning it off needs a new domain.",
            picks={
                "enabled": "Enabled",
                "internal_user_database_enabled": "InternalUserDatabaseEnabled",
                "anonymous_auth_enabled": "AnonymousAuthEnabled",
            },
            immutable=_is_undone,
            merges=True,
        ),
        **deferred.write_only(
            "master_user_options",
            "AdvancedSecurityOptions.MasterUserOptions",
            "That control's master user: an IAM ARN, or a name and password.",
            picks={
                "master_user_arn": "MasterUserARN",
                "master_user_name": "MasterUserName",
                "master_user_password": "MasterUserPassword",
            },
            exact=True,
        ),
        "cognito_options": member("CognitoOptions", "Signing in to the dashboards.", default={"enabled": False}),
        "advanced_options": member(
            "AdvancedOptions",
            "Engine settings, such as `indices.fielddata.cache.size`. Others are left alone.",
            entries=True,
        ),
        "log_publishing_options": member(
            "LogPublishingOptions",
            "The logs to send to CloudWatch. Each group needs a resource policy that lets the service write.",
            shape=Converted(list_of(_LOG), _log_request, _logs),
            default=[],
        ),
        "snapshot_options": member(
            "SnapshotOptions", "The hour of the daily snapshot, before Elasticsearch 5.3.", open_ended=True
        ),
        "auto_tune_options": member(
            "AutoTuneOptions",
            "Whether AWS tunes memory and queues.",
            picks={"desired_state": "DesiredState", "use_off_peak_window": "UseOffPeakWindow"},
            merges=True,
        ),
        "off_peak_window_options": member(
            "OffPeakWindowOptions", "When its ten quiet hours start, in UTC.", open_ended=True, merges=True
        ),
        "software_update_options": member(
            "SoftwareUpdateOptions",
            "Whether service updates are installed then.",
            picks={"auto_software_update_enabled": "AutoSoftwareUpdateEnabled"},
            default={"auto_software_update_enabled": False},
        ),
    }
    nested = {
        **dict.fromkeys(("InstanceType", "DedicatedMasterType", "WarmType"), _NODE_TYPE),
        **dict.fromkeys(("DedicatedMasterEnabled", "ZoneAwarenessEnabled", "MultiAZWithStandbyEnabled"), _OFF),
        **dict.fromkeys(("WarmEnabled", "CustomEndpointEnabled", "AutoSoftwareUpdateEnabled"), _OFF),
        "EnforceHTTPS": Nested(default=True),
        **dict.fromkeys(("AnonymousAuthEnabled", "InternalUserDatabaseEnabled"), _OFF),
        "CognitoOptions.Enabled": _OFF,
        "NodeOptions": Nested(omit=True),
        "KmsKeyId": Nested(shape=Converted(TEXT, str, str, key_id)),
    }
    outputs = {
        "arn": arn("es:domain/{name}"),
        "domain_id": output("DomainId", "`ACCOUNT/NAME`."),
        "endpoint": output("Endpoint || Endpoints.vpc", "Its host name.", recognizable=True),
        "endpoint_v2": output(
            "EndpointV2 || Endpoints.vpcv2", "The one that also has IPv6.", changes_with=("ip_address_type",)
        ),
    }
    for_keys = ("endpoint",)
    permissions = Permissions(
        write=("iam:CreateServiceLinkedRole", "iam:PassRole", "acm:DescribeCertificate", *KEY_ACTIONS)
    )
    plain = "engine_version vpc_options domain_endpoint_options advanced_options log_publishing_options"
    timeout = 10800

    service = "opensearch"
    iam_prefix = "es"
    id = "{name}"
    finds = Read("DescribeDomains", "DomainStatusList", DomainNames=Batch("{name}", 5))
    scans = Read("ListDomainNames", "DomainNames")
    status = Status(
        "Phase",
        going="deleting",
        failed="isolated validationfailed pendinguserinput",
        ready="active",
        reason="ChangeProgressDetails.Message",
    )
    creates = Create("CreateDomain", "DomainStatus")  # it may take a name that is in use as an update
    updates = [Patch("UpdateDomainConfig"), Patch("UpgradeDomain", "engine_version=TargetVersion")]
    deletes = Call("DeleteDomain")
    tag_calls = TagCalls("AddTags", "RemoveTags", Read("ListTags", unless=[_GONE], ARN="{arn}"), ARN="{arn}")
    data = [Always("its indexes, their automatic snapshots and its endpoint")]
    absent = ("ResourceNotFoundException",)
    passing = {
        "InvalidTypeException:Error setting policy": 4,  # it names a role that is too new
        "ValidationException:service-linked role": 4,
        "ValidationException:passed role": 4,
        "ValidationException:Resource Access Policy": 4,
        "ValidationException:still being deleted": 20,
        "ValidationException:in progress": 20,
    }
    terraform = InTerraform(
        "{arn}",
        {"name": "domain_name"},
        "aws_opensearch_domain aws_elasticsearch_domain",
        {"write_only": ("advanced_security_options",)},
    )

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._upgraded: set[str] = set()

    def tidied(self, document: Reply) -> Reply:
        tuning = document.get("AutoTuneOptions", {})
        if state := tuning.get("State"):
            tuning = tuning | {"DesiredState": "ENABLED" if state.startswith("ENABLE") else "DISABLED"}
        network = document.get("VPCOptions", {})
        return document | {
            "Phase": _phase(document),
            "AutoTuneOptions": tuning or None,
            "VPCOptions": network if network.get("SubnetIds") else None,
        }

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation == "UpdateDomainConfig" and "LogPublishingOptions" in request:  # it keeps those left out
            old = {name: each | {"Enabled": False} for name, each in facts.get("LogPublishingOptions", {}).items()}
            request["LogPublishingOptions"] = old | request["LogPublishingOptions"]
        return request

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """An upgrade that fails leaves the domain active, on its old version."""
        if "engine_version" in changes and live.id in self._upgraded:
            remedy = f"See why with `aws opensearch get-upgrade-history --domain-name {live.id}`."
            raise ProviderError(f"it still has {live.properties['engine_version']} after the upgrade", remedy)
        if _SECURITY in changes and _MASTER in desired.properties and not _is_on(live.properties):
            changes = {**changes, _MASTER: desired.properties[_MASTER]}
        if _MASTER in changes:  # the call has them in one structure
            changes = {_SECURITY: live.properties[_SECURITY], **changes}
        super().change(live, desired, changes)
        if "engine_version" in changes:
            self._upgraded.add(live.id)
            raise Unfinished(f"{live.id} to be upgraded")

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        values = {
            name: value for name, value in super().declarable(key, properties).items() if name != f"{_MASTER}_version"
        }
        for name in _SWITCHES.keys() & values.keys():
            given = values[name] or {}
            idle = {each for switch, members in _SWITCHES[name].items() if not given.get(switch) for each in members}
            values[name] = {each: value for each, value in given.items() if each not in idle} or None
        if volume := values.get("ebs_options"):
            idle = {name for name, kinds in _TUNABLE.items() if volume.get("volume_type") not in kinds}
            values["ebs_options"] = {name: value for name, value in volume.items() if name not in idle}
        return values

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from deferred.unpaired(properties, _MASTER)
        if _MASTER in properties and not _is_on(properties):
            yield _MASTER, "a master user needs `advanced_security_options` with `enabled: true`"
        volume = properties.get("ebs_options")
        if isinstance(volume, dict) and isinstance(kind := volume.get("volume_type"), str):
            for name in (name for name, kinds in _TUNABLE.items() if volume.get(name) and kind not in kinds):
                yield "ebs_options", f"a `{kind}` volume takes no `{name}`"
        for name, switches in _SWITCHES.items():
            for switch, members in switches.items() if isinstance(properties.get(name), dict) else ():
                yield from ((name, problem) for _, problem in deferred.needs(properties[name], switch, *members))


def _is_on(properties: Values) -> bool:
    options = properties.get(_SECURITY)
    return bool(options.get("enabled") if isinstance(options, dict) else options)


def _phase(document: Values) -> str:
    if document.get("Deleted"):
        return "Deleting"
    change = document.get("ChangeProgressDetails", {}).get("ConfigChangeStatus")
    phase = document.get("DomainProcessingStatus", "Active")
    if phase == "Active" and (document.get("Processing") or document.get("UpgradeProcessing")):
        phase = "Modifying"
    if phase == "Active":
        return phase if document.get("Endpoint") or document.get("Endpoints") else "Creating"
    return str(change if change in ("ValidationFailed", "PendingUserInput") else phase)
