"""Where moto falls short as Terraform's provider deletes an object, and then reads it by its id."""

from tests.support.aws.conduct import Answer, edit, stand_in
from tests.support.aws.services.storage import athena_of


@stand_in("ec2:DescribeNetworkAcls")
def acl_is_gone(params, view):
    for id in params.get("NetworkAclIds", ()):
        if id not in [each["NetworkAclId"] for each in view.ec2("network_acls")]:
            raise Answer("InvalidNetworkAclID.NotFound", f"The network ACL '{id}' does not exist.")


@stand_in("athena:GetNamedQuery")
def query_is_gone(params, view):
    if params["NamedQueryId"] not in athena_of(view).named_queries:
        raise Answer("InvalidRequestException", "The named query does not exist.")


@edit("route53resolver:GetResolverQueryLogConfig", "route53resolver:GetResolverQueryLogConfigAssociation")
def query_log_is_gone(params, reply, view):
    (it,) = reply.values()
    if (it.get("ResolverQueryLogConfigId", it["Id"]), it.get("ResourceId")) in view.memory.get("query logs gone", ()):
        raise Answer("ResourceNotFoundException", "It does not exist.")


@stand_in("codebuild:DeleteProject")
def project_is_deleted_by_its_arn(params, view):
    if not params["name"].startswith("arn:"):
        return None
    view.client("codebuild").delete_project(name=params["name"].rpartition("/")[2])
    return {}
