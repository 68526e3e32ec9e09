from __future__ import annotations

from gitstate.sdk import Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Nested,
    Parts,
    Patch,
    Read,
    Status,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import TEXTS, number
from gitstate_aws.resources.databases import rds
from gitstate_aws.resources.databases.deferred import IDENTIFIER

TARGETS = "Targets[?Type == 'TRACKED_CLUSTER' || !TrackedClusterId]"  # a cluster's instances are listed too

_POOL = {"max_connections_percent": 100, "connection_borrow_timeout": 120, "session_pinning_filters": []}


class DbProxy(DeclaredType):
    name = "aws.db_proxy"
    doc = "A pool of connections in front of a database, which an `aws.db_proxy_target` names. Its `id` is its name."
    given = "aws.db_subnet_group"
    example = """\
pool:
  type: aws.db_proxy
  key: {name: shop}
  properties:
    engine_family: POSTGRESQL
    role_arn: arn:aws:iam::123456789012:role/shop-proxy
    vpc_subnet_ids: ["${{ resources.data_a.id }}", "${{ resources.data_b.id }}"]
    require_tls: true
    auth:
      - secret_arn: arn:aws:secretsmanager:us-east-1:123456789012:secret:shop-AbCdEf
"""
    key = {"name": keyed("DBProxyName", "The name. RDS ignores its case.", pattern=IDENTIFIER % 63, spell=str.lower)}
    properties = {
        "engine_family": member("EngineFamily", "The protocol that it speaks.", required=True, immutable=True),
        "role_arn": member("RoleArn", "The role with which it reads the secrets.", required=True),
        "auth": member("Auth", "The users that it logs in as, each with its secret.", default=[]),
        "default_auth_scheme": member("DefaultAuthScheme", "`IAM_AUTH` logs in without secrets.", default="NONE"),
        "vpc_subnet_ids": member(
            "VpcSubnetIds",
            "Subnets in two zones or more. RDS leaves out any whose zone has no proxies, which is not drift.",
            schema={**TEXTS, "minItems": 2},
            required=True,
            immutable=True,
            holds=True,
            satisfies=lambda live, declared: set(live) <= set(declared),
            fills_in=True,  # so that an edit which adds a subnet is still a change
        ),
        "vpc_security_group_ids": member(
            "VpcSecurityGroupIds",
            "Its security groups.",
            read="VpcSecurityGroupIds || null",
            schema={**TEXTS, "minItems": 1},
            holds=True,
        ),
        "require_tls": member("RequireTLS", "Whether clients must use TLS.", default=False),
        "idle_client_timeout": member(
            "IdleClientTimeout", "Seconds until it drops an idle client.", schema=number(1, 28800), default=1800
        ),
        "debug_logging": member("DebugLogging", "Whether it logs SQL statements.", default=False),
        "connection_pool_config": member(
            "ConnectionPoolConfig",
            "The settings of its one target group. Anyone who can describe the proxy can read `init_query`.",
            default=_POOL,
            guarded=lambda pool: (pool or {}).get("init_query"),
        ),
    }
    nested = {
        "UserName": Nested(name="username"),
        "AuthScheme": Nested(default="SECRETS"),
        "IAMAuth": Nested(default="DISABLED"),
        "MaxConnectionsPercent": Nested(default=100),
        "ConnectionBorrowTimeout": Nested(default=120),
        "SessionPinningFilters": Nested(default=[]),
    }
    outputs = {"arn": arn("DBProxyArn"), "endpoint": output("Endpoint", "Its host name.", recognizable=True)}
    for_keys = ("endpoint",)
    permissions = Permissions(write=("iam:CreateServiceLinkedRole", "iam:PassRole"))
    plain = "auth connection_pool_config.session_pinning_filters"
    timeout = 1800

    service = "rds"
    id = "{name}"
    finds = Read("DescribeDBProxies", "DBProxies")
    details = [
        Read(
            "DescribeDBProxyTargetGroups",
            "TargetGroups[0].{ConnectionPoolConfig: ConnectionPoolConfig}",
            only="connection_pool_config",
            unless=["InvalidDBProxyStateFault", "DBProxyTargetGroupNotFoundFault"],
        )
    ]
    status = Status("Status", going="deleting", failed="incompatible-* insufficient-*", ready="available suspended")
    creates = Create("CreateDBProxy", "DBProxy", taken="DBProxyAlreadyExistsFault")
    updates = [
        Patch(
            "ModifyDBProxy",
            "role_arn auth default_auth_scheme vpc_security_group_ids=SecurityGroups require_tls"
            " idle_client_timeout debug_logging",
        ),
        Patch(Call("ModifyDBProxyTargetGroup", TargetGroupName="default"), "connection_pool_config"),
    ]
    deletes = Call("DeleteDBProxy")
    tag_calls = rds.TAG_CALLS
    data = [
        Parts(
            "its target",
            Read("DescribeDBProxyTargets", TARGETS),
            "the target {item.RdsResourceId}",
            id="{id}/default/{item.Type}/{item.RdsResourceId}",
        ),
        Parts(
            "further endpoints",
            Read("DescribeDBProxyEndpoints", "DBProxyEndpoints[?!IsDefault].DBProxyEndpointName"),
            "the endpoint {item}",
        ),
    ]
    absent = ("DBProxyNotFoundFault",)
    passing = {"InvalidDBProxyStateFault": 4, "InvalidSubnet": 1}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """The call keeps what it is not given."""
        if pool := request.get("ConnectionPoolConfig"):
            old = facts.get("ConnectionPoolConfig") or {}
            cleared = {"InitQuery": ""} if old.get("InitQuery") else {}
            request["ConnectionPoolConfig"] = {
                "MaxIdleConnectionsPercent": pool["MaxConnectionsPercent"] // 2,
                **cleared,
                **pool,
            }
        return request
