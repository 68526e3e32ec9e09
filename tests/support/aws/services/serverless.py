"""Lambda and API Gateway: what they refuse, the states in between, and the settings that moto forgets.

No hook invokes a function or fetches an image, and moto only stores what it is given.
"""

import json
import re
from collections import defaultdict
from functools import partial

from botocore.exceptions import ClientError

from tests.support.aws.conduct import ACTIONS, Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every

_PARTS = ("Api", "Route", "Integration", "Authorizer", "Stage", "CorsConfiguration", "AccessLogSettings")
_METHODS = {"Get": "GET", "Create": "POST", "Update": "PATCH", "Delete": "DELETE"}
ACTIONS |= {
    f"apigateway:{verb}{part}{plural}": f"apigateway:{method}"
    for verb, method in _METHODS.items()
    for part in _PARTS
    for plural in ("", "s")
}
ACTIONS |= {"apigateway:TagResource": "apigateway:POST", "apigateway:UntagResource": "apigateway:DELETE"}

_FORGOTTEN = ("Architectures", "DeadLetterConfig", "EphemeralStorage", "KMSKeyArn", "LoggingConfig", "TracingConfig")


def notes(memory, topic):
    """`settings`, `next read` and `reply` have members to lay over moto's reply, by function name or mapping UUID."""
    return memory.setdefault(f"lambda {topic}", defaultdict(dict))


def _name(params):
    return params.get("UUID") or re.split("function:|mapping:", params.get("FunctionName") or params["Resource"])[-1]


def _statements(client, function):
    try:
        return json.loads(client.get_policy(FunctionName=function)["Policy"])["Statement"]
    except ClientError as error:
        assert error.response["Error"]["Code"] == "ResourceNotFoundException"
        return []


@lister("lambda")
def functions(client):
    api = client("lambda")
    for function in every(api, "list_functions", "Functions"):
        name = function["FunctionName"]
        yield "aws.lambda_function", name, api.list_tags(Resource=function["FunctionArn"])["Tags"]
        yield from (("aws.lambda_permission", statement["Sid"], {}) for statement in _statements(api, name))
    for item in every(api, "list_event_source_mappings", "EventSourceMappings"):
        tags = api.list_tags(Resource=item["EventSourceMappingArn"])["Tags"]
        yield "aws.lambda_event_source_mapping", item["FunctionArn"].split(":")[6], tags


def _misfits(shape, value):
    """botocore checks a request's names, types and lower limits before it is sent, and leaves these to AWS."""
    limits = shape.metadata
    if shape.type_name == "structure":
        return [each for name, item in value.items() for each in _misfits(shape.members[name], item)]
    if shape.type_name == "list":
        found = [each for item in value for each in _misfits(shape.member, item)]
    elif shape.type_name == "map":
        found = [
            each for name, item in value.items() for each in _misfits(shape.key, name) + _misfits(shape.value, item)
        ]
    else:
        found, pattern = [], limits.get("pattern", r"\p")  # Python has no \p{...}
        if value not in limits.get("enum", [value]) or (r"\p" not in pattern and not re.fullmatch(pattern, value)):
            return [shape.name]
    too_big = "max" in limits and (value if isinstance(value, int | float) else len(value)) > limits["max"]
    return found + [shape.name] * too_big


def _must_fit_the_model(service, operation, params, view):
    model = view.client(service).meta.service_model.operation_model(operation)
    if misfits := _misfits(model.input_shape, params):
        raise Refused("ValidationException", f"Failed to satisfy the constraints of {', '.join(misfits)}")


for _operation in ("CreateFunction", "UpdateFunctionCode", "UpdateFunctionConfiguration"):
    rule(f"lambda:{_operation}")(partial(_must_fit_the_model, "lambda", _operation))
for _operation in ("GetAuthorizers", "UpdateRoute", "UpdateStage", "DeleteAccessLogSettings"):
    rule(f"apigateway:{_operation}")(partial(_must_fit_the_model, "apigatewayv2", _operation))


@stand_in("lambda:CreateFunction")
def a_function_name_is_unique(params, view):
    if params["FunctionName"] in every(view.client("lambda"), "list_functions", "Functions[].FunctionName"):
        raise Answer("ResourceConflictException", f"Function already exist: {params['FunctionName']}", 409)


@rule("lambda:CreateFunction", "lambda:UpdateFunctionConfiguration")
def settings_must_agree(params, view):
    logging = params.get("LoggingConfig", {})
    if logging.get("LogFormat") != "JSON" and any(name.endswith("Level") for name in logging):
        raise Refused("InvalidParameterValueException", "LogLevel is not supported when LogFormat is set to 'Text'.")
    if params.get("PackageType") == "Image" and params.keys() & {"Runtime", "Handler", "Layers"}:
        raise Refused("InvalidParameterValueException", "Please don't provide Handler or Runtime or Layer.")


@rule("lambda:UpdateFunctionCode")
def a_package_keeps_its_type(params, view):
    kind = view.client("lambda").get_function(FunctionName=params["FunctionName"])["Configuration"]["PackageType"]
    if (kind == "Image") != ("ImageUri" in params):
        raise Refused("InvalidParameterValueException", f"The function has packageType {kind}.")


@rule("lambda:UpdateFunctionCode", "lambda:UpdateFunctionConfiguration", "lambda:TagResource")
@rule("lambda:UpdateEventSourceMapping", "lambda:DeleteEventSourceMapping")
def one_update_at_a_time(params, view):
    if _name(params) in notes(view.memory, "next read"):
        code = "ResourceInUseException" if "UUID" in params else "ResourceConflictException"
        raise Refused(code, "The operation cannot be performed at this time. An update is in progress.", 409)


@edit("lambda:CreateFunction", "lambda:UpdateFunctionCode", "lambda:UpdateFunctionConfiguration")
def a_write_takes_a_read(params, reply, view):
    name, is_new = params["FunctionName"], "Code" in params
    kept = notes(view.memory, "settings")[name]
    if is_new:
        kept.clear()
    kept |= {member: params[member] for member in _FORGOTTEN if member in params}
    if "ImageConfig" in params:
        kept["ImageConfigResponse"] = {"ImageConfig": params["ImageConfig"]}
    logging = {"LogFormat": "Text", "LogGroup": f"/aws/lambda/{name}"} | kept.get("LoggingConfig", {})
    levels = {"ApplicationLogLevel": "INFO", "SystemLogLevel": "INFO"} if logging["LogFormat"] == "JSON" else {}
    kept["LoggingConfig"] = levels | logging
    code = view.memory.pop("lambda failure", None)
    kept |= {"LastUpdateStatus": "Failed" if code else "Successful", "LastUpdateStatusReasonCode": code or ""}
    between = {"State": "Pending"} if is_new else {"LastUpdateStatus": "InProgress"}
    notes(view.memory, "next read")[name] = between
    reply |= kept | between


@edit("lambda:GetFunction")
def a_function_is_as_last_set(params, reply, view):
    name = _name(params)
    reply["Configuration"] |= notes(view.memory, "settings")[name] | notes(view.memory, "next read").pop(name, {})
    reply |= notes(view.memory, "reply")[name]
    limit = view.client("lambda").get_function_concurrency(FunctionName=name).get("ReservedConcurrentExecutions")
    reply |= {} if limit is None else {"Concurrency": {"ReservedConcurrentExecutions": limit}}  # moto leaves 0 out


@stand_in("lambda:AddPermission")
def a_statement_id_is_unique(params, view):
    if any(each["Sid"] == params["StatementId"] for each in _statements(view.client("lambda"), params["FunctionName"])):
        raise Answer("ResourceConflictException", "The statement id provided already exists.", 409)
    notes(view.memory, "statements")[_name(params), params["StatementId"]] = params


@edit("lambda:GetPolicy")
def statements_are_spelled_out(params, reply, view):
    """moto loses one of two `StringEquals` conditions, and leaves other parameters as they came."""
    policy = json.loads(reply["Policy"])
    for statement in policy["Statement"]:
        sent = notes(view.memory, "statements")[_name(params), statement["Sid"]]
        if not (principal := sent.get("Principal")):
            continue
        if not principal.endswith(".amazonaws.com") and principal != "*":
            statement["Principal"] = {"AWS": f"arn:aws:iam::{principal}:root" if principal.isdigit() else principal}
        keys = ("AWS:SourceAccount", "aws:PrincipalOrgID", "lambda:FunctionUrlAuthType", "lambda:EventSourceToken")
        tests = {key: sent[key.partition(":")[2]] for key in keys if key.partition(":")[2] in sent}
        flags = {"Bool": {"lambda:InvokedViaFunctionUrl": "true"}} if sent.get("InvokedViaFunctionUrl") else {}
        statement["Condition"] = statement.get("Condition", {}) | {"StringEquals": tests} | flags
    reply["Policy"] = json.dumps(policy)


@stand_in("lambda:CreateEventSourceMapping")
def a_mapping_is_unique(params, view):
    api, source = view.client("lambda"), params["EventSourceArn"]
    if api.list_event_source_mappings(EventSourceArn=source, FunctionName=_name(params))["EventSourceMappings"]:
        raise Answer("ResourceConflictException", "An event source mapping with that source already exists.", 409)


@rule("lambda:CreateEventSourceMapping")
def a_mapping_fits_its_source(params, view):
    if any(item["EventSourceArn"] == params["EventSourceArn"] for item in notes(view.memory, "going").values()):
        raise Refused("ResourceConflictException", "An event source mapping with that source already exists.", 409)
    for_streams = params.keys() & {"StartingPosition", "ParallelizationFactor", "MaximumRetryAttempts"}
    if bool(for_streams) == (":sqs:" in params["EventSourceArn"]):
        raise Refused("InvalidParameterValueException", "Unsupported parameters for the given event source type.")


@rule("lambda:UpdateEventSourceMapping")
def a_large_batch_from_a_queue_needs_a_window(params, view):
    after = view.client("lambda").get_event_source_mapping(UUID=params["UUID"]) | params
    if (
        ":sqs:" in after["EventSourceArn"]
        and after["BatchSize"] > 10
        and not after.get("MaximumBatchingWindowInSeconds")
    ):
        raise Refused("InvalidParameterValueException", "Maximum batch window in seconds must be greater than 0.")


@edit("lambda:CreateEventSourceMapping", "lambda:UpdateEventSourceMapping")
def a_mapping_takes_a_read(params, reply, view):
    reply["State"] = "Updating" if "UUID" in params else "Creating"
    notes(view.memory, "next read")[reply["UUID"]] = {"State": reply["State"]}


@edit("lambda:GetEventSourceMapping", "lambda:ListEventSourceMappings")
def a_mapping_is_in_between(params, reply, view):
    for item in reply.get("EventSourceMappings", [reply]):
        item |= notes(view.memory, "next read").pop(item["UUID"], {})


@edit("lambda:DeleteEventSourceMapping")
def a_mapping_lingers(params, reply, view):
    notes(view.memory, "going")[params["UUID"]] = reply


@stand_in("lambda:GetEventSourceMapping")
def a_mapping_goes_after_a_read(params, view):
    return notes(view.memory, "going").pop(params["UUID"], None)


@lister("apigateway")
def apis(client):
    for api in every(client("apigatewayv2"), "get_apis", "Items"):
        yield "aws.apigatewayv2_api", api["Tags"].get("Name"), api["Tags"]


def _routes(params, view):
    return view.client("apigatewayv2").get_routes(ApiId=params["ApiId"])["Items"]


@rule("apigateway:CreateAuthorizer")
def simple_responses_need_the_second_format(params, view):
    if "EnableSimpleResponses" in params and params["AuthorizerPayloadFormatVersion"] != "2.0":
        raise Refused("BadRequestException", "EnableSimpleResponses can only be set for payload format 2.0.")


@edit("apigateway:CreateAuthorizer")
def an_authorizer_is_noted(params, reply, view):
    view.memory.setdefault(("authorizers", params["ApiId"]), []).append(reply["AuthorizerId"])


@edit("apigateway:DeleteAuthorizer")
def an_authorizer_is_struck_off(params, reply, view):
    view.memory["authorizers", params["ApiId"]].remove(params["AuthorizerId"])


@stand_in("apigateway:GetAuthorizers")
def authorizers_can_be_listed(params, view):
    api, id = view.client("apigatewayv2"), params["ApiId"]
    return {
        "Items": [api.get_authorizer(ApiId=id, AuthorizerId=each) for each in view.memory.get(("authorizers", id), ())]
    }


@stand_in("apigateway:CreateRoute")
def a_route_key_is_unique(params, view):
    if any(route["RouteKey"] == params["RouteKey"] for route in _routes(params, view)):
        raise Answer("ConflictException", f"Route with key {params['RouteKey']} already exists for this API", 409)


@rule("apigateway:DeleteIntegration", "apigateway:DeleteAuthorizer")
def a_part_must_be_unused(params, view):
    if "ApiId" not in params:  # a REST API's calls have the same names
        return
    id = params.get("IntegrationId") or params["AuthorizerId"]
    if any(
        id in (each.get("AuthorizerId"), each.get("Target", "").rpartition("/")[2]) for each in _routes(params, view)
    ):
        raise Refused("ConflictException", "Cannot delete it, because it is referenced by a route", 409)


@stand_in("apigateway:UpdateRoute")
def a_route_can_lose_its_scopes_and_target(params, view):
    """moto ignores empty values, so the route is made again, under another id."""
    if params.get("AuthorizationScopes") == [] or params.get("Target") == "":
        api, where = view.client("apigatewayv2"), {"ApiId": params["ApiId"], "RouteId": params["RouteId"]}
        route = api.get_route(**where) | params
        api.delete_route(**where)
        return api.create_route(**{n: v for n, v in route.items() if v and n not in ("RouteId", "ResponseMetadata")})
    return None


@stand_in("apigateway:UpdateStage", "apigateway:DeleteAccessLogSettings")
def a_stage_merges_updates(params, view):
    api, where = view.client("apigatewayv2"), {"ApiId": params["ApiId"], "StageName": params["StageName"]}
    old = api.get_stage(**where)
    stage = {
        name: old[name] for name in ("AutoDeploy", "AccessLogSettings") if name in old and params != where
    } | params
    for name in ("DefaultRouteSettings", "StageVariables"):
        stage[name] = {key: value for key, value in (old[name] | params.get(name, {})).items() if value != ""}
    api.delete_stage(**where)
    return api.create_stage(**{"AutoDeploy": old.get("AutoDeploy", False)} | stage)


@edit("apigateway:GetApi", "apigateway:GetApis")
def headers_come_back_in_lower_case(params, reply, view):
    for cors in filter(None, (api.get("CorsConfiguration") for api in reply.get("Items", [reply]))):
        cors |= {"AllowCredentials": False} | cors | {"AllowHeaders": [h.lower() for h in cors.get("AllowHeaders", ())]}


@stand_in("lambda:ListFunctionUrlConfigs", "lambda:ListProvisionedConcurrencyConfigs")
def moto_lists_no_urls_or_provisioned_concurrency(params, view):
    """So that a scan of every type gets through."""
    return {}
