from __future__ import annotations

from gitstate_aws.declared import Call, Create, Parts, Patch, Read, arn, composed, keyed, member
from gitstate_aws.resources.serverless.function_parts import FUNCTION, FunctionPart

_ARN = "arn:{partition}:lambda:{region}:{account}:function:{function_name}:{name}"
_INVOKE_ARN = f"arn:{{partition}}:apigateway:{{region}}:lambda:path/2015-03-31/functions/{_ARN}/invocations"


class Alias(FunctionPart):
    name = "aws.lambda_alias"
    doc = "A name for a version of a function."
    example = """\
live:
  type: aws.lambda_alias
  key: {function_name: "${{ resources.thumbnails.name }}", name: live}
  properties: {function_version: $LATEST}
"""
    notes = """\
gitstate publishes no versions. If a deploy tool publishes them and moves the alias, `ignore` its `function_version`.
"""
    key = {
        "function_name": FUNCTION,
        "name": keyed("Name", "The alias's name.", pattern=r"^(?!\d+$)[a-zA-Z0-9_-]+$"),
    }
    properties = {
        "function_version": member("FunctionVersion", "A version's number, or `$LATEST`.", required=True),
        "description": member("Description", "What it is for.", default=""),
        "routing_config": member(
            "RoutingConfig",
            "A second version, with the share of calls that it gets, from 0 to 1.",
            read="RoutingConfig.AdditionalVersionWeights && RoutingConfig || `null`",
            blank={"AdditionalVersionWeights": {}},
            default=None,
        ),
    }
    outputs = {
        "arn": arn(_ARN),
        "invoke_arn": composed(_INVOKE_ARN, "The alias as API Gateway names it.", recognizable=True),
    }
    plain = "function_version"

    id = _ARN
    finds = Read("GetAlias")
    scans = Read("ListAliases", "Aliases")
    creates = Create("CreateAlias", "@", taken="ResourceConflictException:already exist")
    updates = [Patch("UpdateAlias")]
    deletes = Call("DeleteAlias")
    data = [
        Parts("its URL", Read("GetFunctionUrlConfig", "FunctionUrl", Qualifier="{name}"), "a URL", id="{item}"),
        Parts(
            "its permissions",
            Read("GetPolicy", "json(Policy).Statement[].Sid", Qualifier="{name}"),
            "the permission {item}",
            id="{function_name}:{name}/{item}",
        ),
    ]
