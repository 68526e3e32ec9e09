"""Functions, permissions, mappings and APIs, where the sweep can't show it."""

import base64
import hashlib
import json

import boto3
import pytest
from botocore.exceptions import ClientError

from tests.providers.aws.scenario import OURS, assert_settled, named, ref, tagged
from tests.support.aws.conduct import EDITS
from tests.support.aws.services.serverless import notes

ROLE = "arn:aws:iam::123456789012:role/runner"
ARN = "arn:aws:lambda:us-east-1:123456789012:function:api"
KEY = "arn:aws:kms:us-east-1:123456789012:key/1"
QUEUE = "arn:aws:sqs:us-east-1:123456789012:a"
TABLE = "arn:aws:dynamodb:us-east-1:123456789012:table/orders"
PYTHON = {"runtime": "python3.13", "handler": "app.handler"}
ARCHIVE = {"code": "${{ archive('src') }}", **PYTHON}
FIRST_FORMAT = {"authorizer_uri": ARN, "authorizer_payload_format_version": "1.0"}
INVALID = "InvalidParameterValueException"


def function(**properties):
    return {"api": named("lambda_function", "api", role=ROLE, **properties)}


def permission(statement, function_name):
    properties = {"action": "lambda:InvokeFunction", "principal": "sns.amazonaws.com"}
    key = {"function_name": function_name, "statement_id": statement}
    return {"type": "aws.lambda_permission", "key": key, "properties": properties}


def mapping(source, **properties):
    key = {"function_name": "api", "event_source_arn": source}
    return {"type": "aws.lambda_event_source_mapping", "key": key, "properties": properties}


def gateway(**properties):
    resource = tagged("apigatewayv2_api", "shop", **properties)
    resource["properties"]["name"] = "shop"
    return {"gateway": resource}


def digest(data):
    return base64.b64encode(hashlib.sha256(data).digest()).decode()


def messages(result):
    return "\n".join(diagnostic["message"] for diagnostic in result.document["diagnostics"])


@pytest.fixture
def client(aws, project):
    aws.client("iam").create_role(RoleName="runner", AssumeRolePolicyDocument="{}")
    project.write({"src/app.py": "def handler(event, context): ...\n"})
    return aws.client("lambda")


def code_hash(client):
    return client.get_function(FunctionName="api")["Configuration"]["CodeSha256"]


def test_code_is_shown_and_compared_by_its_hash(aws, project, client, tmp_path):
    project.commit(function(**ARCHIVE))
    aws.fail("CreateFunction", INVALID, 400, 2, "The role defined for the function cannot be assumed by Lambda.")
    aws.drop_reply("CreateFunction")
    shown = [project.run("diff", "HEAD~1..HEAD"), project.run("plan", "HEAD~1..HEAD", "--out", tmp_path / "plan")]
    shown.append(project.run("apply", tmp_path / "plan", "--yes", "--format", "json"))
    shown.append(project.run("log", "api", "--format", "json"))
    first = code_hash(client)
    for text in [(tmp_path / "plan").read_text(), *(result.stdout + result.stderr for result in shown)]:
        assert f"sha256:{first}" in text
        assert "UEsD" not in text

    client.update_function_code(FunctionName="api", ZipFile=b"by hand")
    notes(aws.memory, "reply")["api"] = {"Code": {"SourceKMSKeyArn": KEY}}
    aws.clear()
    change = project.apply(function(**ARCHIVE, memory_size=256)).change("update", "api")
    assert change["diff"]["code"] == {"before": f"sha256:{digest(b'by hand')}", "after": f"sha256:{first}"}
    assert (aws.writes, code_hash(client)) == (["UpdateFunctionConfiguration", "UpdateFunctionCode"], first)
    assert ([call.params.get("SourceKMSKeyArn") for call in aws.calls if call.write], aws.refusals) == ([None, KEY], [])


def test_code_from_s3_is_loaded_again_only_when_it_differs(aws, project, client):
    def deploy(**more):
        project.commit(
            function(s3_bucket="builds", s3_key="${{ parameters.build }}", **PYTHON, **more), "parameters: [build]"
        )

    s3 = aws.client("s3")
    s3.create_bucket(Bucket="builds")
    for name in ("1.zip", "2.zip"):
        s3.put_object(Bucket="builds", Key=name, Body=name)
    deploy()
    project.reconcile("--set=build=1.zip")
    assert aws.writes == ["CreateFunction", "TagResource"]
    assert client.list_tags(Resource=ARN)["Tags"] == {
        "gitstate:owner": OURS,
        "gitstate:s3-bucket": "builds",
        "gitstate:s3-key": "1.zip",
        "gitstate:s3-object-version": "",
        "gitstate:source-code-hash": digest(b"1.zip"),
    }
    aws.fail("TagResource", times=1)
    project.reconcile("--set=build=2.zip", status=1)
    assert project.reconcile("--set=build=2.zip").changes == ["update api"]
    assert_settled(aws, project)

    client.update_function_code(FunctionName="api", ZipFile=b"by hand")
    assert project.reconcile("--set=build=2.zip").changes == ["update api"]
    assert code_hash(client) == digest(b"2.zip")

    deploy(source_code_hash=digest(b"never uploaded"), timeout=9)
    aws.clear()
    said = f"the zip in S3 has the hash {digest(b'1.zip')}"
    result = project.reconcile("--set=build=1.zip", status=1)
    assert (result.codes(), said in messages(result)) == (["rejected"], True)
    aws.fail("GetObject", times=1)  # as for credentials that may only plan
    result = project.reconcile("--set=build=1.zip", status=1)
    assert (result.changes, said in messages(result), aws.writes) == (["update api"], True, [])


def test_a_zip_that_is_overwritten_in_s3_is_loaded_unless_config_pins_it(aws, project, client):
    def upload(data):
        aws.client("s3").put_object(Bucket="builds", Key="api.zip", Body=data)
        aws.clear()

    zipped = {"s3_bucket": "builds", "s3_key": "api.zip", **PYTHON}
    aws.client("s3").create_bucket(Bucket="builds")
    upload(b"first")
    project.apply(function(**zipped))
    upload(b"second")
    assert project.reconcile().changes == ["update api"]
    assert (code_hash(client), [call.operation for call in aws.calls].count("GetObject")) == (digest(b"second"), 1)
    assert_settled(aws, project)

    upload(b"third")
    aws.fail("GetObject")
    assert "s3_key" in project.run("drift").stdout
    assert project.plan().changes == []
    project.commit(function(**zipped | {"s3_key": "next.zip"}))
    assert project.plan().changes == ["update api"]
    aws.heal()
    aws.clear()
    assert project.apply(function(**zipped, source_code_hash=digest(b"second"))).changes == []
    assert "GetObject" not in [call.operation for call in aws.calls]


def test_an_adopted_function_keeps_its_code_and_its_secrets(aws, project, client, monkeypatch):
    variables = {"Variables": {"DATABASE_URL": "postgres://hunter2"}}
    settings = {"Role": ROLE, "Runtime": "python3.13", "Handler": "app.handler", "Environment": variables}
    client.create_function(FunctionName="api", Code={"ZipFile": b"theirs"}, **settings)
    alexa = {"Action": "lambda:InvokeFunction", "Principal": "alexa-appkit.amazon.com", "EventSourceToken": "skill"}
    boto3.client("lambda", "us-east-1").add_permission(FunctionName="api", StatementId="one-skill", **alexa)
    project.commit()
    found = project.run("discover", "--type=aws.lambda_function", "--type=aws.lambda_permission").stdout
    assert ("app.handler" in found, "one-skill" in found) == (True, False)
    assert "hunter2" not in found

    def apply(**variables):
        result = project.apply(function(environment={"variables": variables}), "adopt: true")
        assert "hunter" not in result.stdout + result.stderr
        live = client.get_function(FunctionName="api")["Configuration"]["Environment"]["Variables"]
        return result.document["changes"][0]["diff"]["environment"], live

    shown = {"before": {"variables": {"DATABASE_URL": None}}, "after": {"variables": {"MODE": "a"}}, "sensitive": True}
    assert apply(MODE="a") == (shown, {"MODE": "a"})
    assert apply(MODE="b")[0] == {"before": {"variables": {"MODE": "a"}}, "after": {"variables": {"MODE": "b"}}}
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter3hunter3")
    assert apply(MODE="b", TOKEN="${{ secrets.TOKEN }}")[1] == {"MODE": "b", "TOKEN": "hunter3hunter3"}
    assert apply(MODE="b")[1] == {"MODE": "b"}
    assert code_hash(client) == digest(b"theirs")

    notes(aws.memory, "reply")["api"] = {"Tags": {}, "TagsError": {"ErrorCode": "AccessDenied", "Message": "No."}}
    assert "left out part of api: AccessDenied" in messages(project.plan(status=1))
    client.delete_function(FunctionName="api")
    assert "needs the function's code" in messages(project.plan(status=1))


def test_settings_that_moto_forgets_and_an_update_that_fails(aws, project, client):
    def sent(**properties):
        aws.clear()
        project.apply(function(image_uri="shop:1", **properties))
        assert aws.refusals == []
        return {name: value for call in aws.calls if call.write for name, value in call.params.items()}

    sent()
    assert sent(
        architectures=["arm64"],
        dead_letter_config={"target_arn": "arn:aws:sqs:us-east-1:123456789012:failed"},
        ephemeral_storage={"size": 1024},
        image_config={"entry_point": ["run"]},
        kms_key_arn=KEY,
        logging_config={"log_format": "JSON", "system_log_level": "WARN"},
        tracing_config={"mode": "Active"},
        reserved_concurrent_executions=0,
    ) == {
        "FunctionName": "api",
        "ImageUri": "shop:1",
        "Architectures": ["arm64"],
        "DeadLetterConfig": {"TargetArn": "arn:aws:sqs:us-east-1:123456789012:failed"},
        "EphemeralStorage": {"Size": 1024},
        "ImageConfig": {"EntryPoint": ["run"]},
        "KMSKeyArn": KEY,
        "LoggingConfig": {"LogFormat": "JSON", "LogGroup": "/aws/lambda/api", "SystemLogLevel": "WARN"},
        "TracingConfig": {"Mode": "Active"},
        "ReservedConcurrentExecutions": 0,
    }
    assert_settled(aws, project)
    assert sent(logging_config={"log_format": "Text"}) == {
        "FunctionName": "api",
        "ImageUri": "shop:1",
        "Architectures": ["x86_64"],
        "DeadLetterConfig": {"TargetArn": ""},
        "EphemeralStorage": {"Size": 512},
        "ImageConfig": {},
        "KMSKeyArn": "",
        "LoggingConfig": {"LogFormat": "Text", "LogGroup": "/aws/lambda/api"},
        "TracingConfig": {"Mode": "PassThrough"},
    }

    aws.memory["lambda failure"] = "ImageAccessDenied"
    text = {"logging_config": {"log_format": "Text"}}
    assert "ImageAccessDenied" in messages(project.apply(function(image_uri="shop:2", **text), status=1))
    aws.memory["lambda failure"] = "SubnetOutOfIPAddresses"
    aws.clear()
    project.reconcile(status=1)
    aws.fail("UpdateFunctionConfiguration", INVALID, 400, 1, 'Over the 4KB limit. String measured: {"A":"hunter2"}')
    assert messages(project.reconcile(status=1)).endswith("Over the 4KB limit.")
    assert aws.writes == ["UpdateFunctionCode", "UpdateFunctionConfiguration"]
    notes(aws.memory, "reply")["api"] = {"Code": {"Error": {"ErrorCode": "KMSDisabled"}}}
    assert "left out part of api: KMSDisabled" in messages(project.plan(status=1))


def test_permissions_come_back_with_a_replaced_function(aws, project, client):
    steps = []
    allowed = {each: permission(each, ref(f"api.{each}")) for each in ("name", "id", "arn")}
    aws.fail("AddPermission", "ResourceConflictException", 409, 2, "Not updated due to a concurrent update operation.")
    aws.drop_reply("AddPermission")
    aws.before = aws.after = lambda call: steps.append(call.params.get("StatementId"))
    project.apply(function(**ARCHIVE) | allowed)
    edits = list(filter(None, steps))
    assert edits[::2] == edits[1::2] != []  # each ended before the next began

    project.commit(function(image_uri="shop:1") | allowed)
    assert project.reconcile("--allow-mass-delete").changes == [f"replace {each}" for each in ("api", *allowed)]
    statements = json.loads(client.get_policy(FunctionName="api")["Policy"])["Statement"]
    assert {statement["Sid"] for statement in statements} == allowed.keys()
    aws.clear()
    assert project.plan().changes == []
    assert [call.operation for call in aws.calls].count("GetPolicy") == 2  # with the function, and once it is found


def admitted(client):
    statements = json.loads(client.get_policy(FunctionName="api")["Policy"])["Statement"]
    return {each["Sid"]: each["Condition"]["ArnLike"]["AWS:SourceArn"] for each in statements}


def allowing(source):
    resource = permission("calls", ref("api.arn"))
    resource["properties"]["source_arn"] = source
    return function(image_uri="shop:1") | {"calls": resource}


@pytest.mark.parametrize("failing", [None, 1, 2, 3])
def test_a_permission_changes_with_no_gap_wherever_the_run_stops(aws, project, client, failing):
    def watch(call):
        if call.write:
            seen.append(admitted(client))
            if len(seen) == failing:
                aws.fail("RemovePermission")
                aws.fail("AddPermission")

    seen = []
    project.apply(allowing(QUEUE))
    aws.after = watch
    assert project.apply(allowing(TABLE), status=int(bool(failing))).changes == ["update calls"]
    aws.heal()
    project.reconcile()
    assert (all(seen), admitted(client)) == (True, {"calls": TABLE})
    assert seen[0] == {"calls": QUEUE, "gitstate-next-f46f5990ebfadcab": TABLE}
    assert_settled(aws, project)


def test_a_permission_whose_change_was_cut_short_is_deleted_whole(aws, project, client):
    project.apply(allowing(QUEUE))
    aws.after = lambda call: call.operation == "RemovePermission" and aws.fail("AddPermission")
    project.apply(allowing(TABLE), status=1)
    aws.heal()
    assert project.apply(function(image_uri="shop:1")).changes == ["delete calls"]
    assert ("aws.lambda_permission" in [kind for kind, _, _ in aws.inventory()], aws.refusals) == (False, [])


def test_a_change_never_drops_a_condition_that_config_cannot_say(aws, project, client):
    project.apply(allowing(QUEUE))
    client.remove_permission(FunctionName="api", StatementId="calls")
    said = {"Action": "lambda:InvokeFunction", "Principal": "sns.amazonaws.com", "SourceArn": QUEUE}
    boto3.client("lambda", "us-east-1").add_permission(
        FunctionName="api", StatementId="calls", EventSourceToken="skill", **said
    )
    assert_settled(aws, project)
    assert (project.apply(allowing(TABLE), status=1).changes, aws.writes) == ([], [])


def test_a_mapping_outlasts_a_lost_reply_and_follows_its_table_to_a_new_stream(aws, project, client):
    def apply(id, start="LATEST", status=0, **batching):
        table = {"hash_key": id, "attributes": {id: "S"}, "stream_enabled": True, "stream_view_type": "KEYS_ONLY"}
        reads = mapping(TABLE, stream_arn=ref("orders.stream_arn"), starting_position=start)
        others = {"orders": named("dynamodb_table", "orders", **table), "reads": reads}
        return project.apply(others | {"takes": mapping(QUEUE, **batching)}, status=status)

    client.create_function(FunctionName="api", Role=ROLE, PackageType="Image", Code={"ImageUri": "shop:1"})
    aws.client("sqs").create_queue(QueueName="a")
    aws.fail("CreateEventSourceMapping", INVALID, 400, 1, "Please ensure the role can perform the GetRecords action.")
    aws.drop_reply("CreateEventSourceMapping")
    apply("id", batch_size=100, maximum_batching_window_in_seconds=5)
    assert sorted(apply("number").changes) == ["replace orders", "replace reads", "update takes"]
    stream = aws.client("dynamodb").describe_table(TableName="orders")["Table"]["LatestStreamArn"]
    items = client.list_event_source_mappings()["EventSourceMappings"]
    assert sorted(item["EventSourceArn"] for item in items) == [stream, QUEUE]
    assert [item["BatchSize"] for item in items if item["EventSourceArn"] == QUEUE] == [10]
    result = apply("number", "AT_TIMESTAMP", status=1)
    assert (result.codes(), result.changes, aws.refusals) == (["rejected"], [], [])


def test_a_function_elsewhere_is_not_taken_for_its_namesake(aws, project):
    elsewhere = ARN.replace("us-east-1", "eu-west-1")
    reads = mapping(QUEUE)
    reads["key"]["function_name"] = elsewhere
    result = project.apply({"reads": reads, "allowed": permission("a", f"{elsewhere}2")}, status=1)
    assert (messages(result).count("is not in 123456789012/us-east-1"), aws.writes) == (2, [])


def routes_of(aws):
    """Each route's target and guard, and how many integrations there are."""
    api = aws.client("apigatewayv2")
    (id,) = [item["ApiId"] for item in api.get_apis()["Items"]]
    uris = {
        f"integrations/{i['IntegrationId']}": i.get("IntegrationUri") for i in api.get_integrations(ApiId=id)["Items"]
    }
    routes = api.get_routes(ApiId=id)["Items"]
    return {r["RouteKey"]: (uris[r["Target"]], r["AuthorizationType"]) for r in routes}, len(uris)


def test_an_api_that_is_half_made_is_finished(aws, project):
    def config(uri, guard, **stage):
        routes = {"GET /a": {"integration_uri": uri, "authorizer": "users"}, "GET /b": {"integration_uri": uri}}
        return gateway(routes=routes, authorizers={"users": guard}, stages={"$default": stage})

    jwt, other = {"jwt_configuration": {"issuer": "https://example.com", "audience": ["web"]}}, f"{ARN}2"
    settings = {
        "default_route_settings": {"throttling_rate_limit": 0.5},
        "stage_variables": {"a": "1"},
        "access_log_settings": {
            "destination_arn": "arn:aws:logs:us-east-1:123456789012:log-group:a",
            "format": "$context.requestId\n",
        },
    }
    for operation in ("CreateApi", "CreateAuthorizer", "CreateIntegration", "CreateRoute", "CreateStage"):
        aws.drop_reply(operation)
    aws.fail("CreateRoute", times=1)
    project.apply(config(other, jwt, **settings), status=1)
    assert (routes_of(aws), "CreateStage" in aws.writes) == (({}, 1), False)
    project.apply(config(ARN, jwt, **settings))
    assert routes_of(aws) == ({"GET /a": (ARN, "JWT"), "GET /b": (ARN, "NONE")}, 1)

    aws.fail("DeleteIntegration", times=1)
    project.apply(config(other, {"authorizer_uri": ARN}), status=1)
    assert project.reconcile().changes == ["update gateway"]
    assert routes_of(aws) == ({"GET /a": (other, "CUSTOM"), "GET /b": (other, "NONE")}, 1)
    api = aws.client("apigatewayv2")
    (stage,) = api.get_stages(ApiId=api.get_apis()["Items"][0]["ApiId"])["Items"]
    assert (stage["DefaultRouteSettings"]["ThrottlingRateLimit"], stage["StageVariables"]) == (10000, {})
    assert "AccessLogSettings" not in stage
    assert aws.inventory() == [("aws.apigatewayv2_api", "shop", OURS)]
    assert_settled(aws, project)


def test_an_adopted_api_keeps_what_config_cannot_say(aws, project):
    api = aws.client("apigatewayv2")
    api.create_api(Name="chat", ProtocolType="WEBSOCKET", Tags={"Name": "shop"})
    cors = {"AllowOrigins": ["https://example.com"], "AllowCredentials": True}
    at = {
        "ApiId": api.create_api(Name="a", ProtocolType="HTTP", Tags={"Name": "shop"}, CorsConfiguration=cors)["ApiId"]
    }
    mapped = {"IntegrationUri": ARN, "PayloadFormatVersion": "2.0", "RequestParameters": {"overwrite:path": "/v1"}}
    for key, more in (("GET /a", mapped), ("POST /b", {"IntegrationSubtype": "SQS-SendMessage"})):
        id = api.create_integration(**at, IntegrationType="AWS_PROXY", **more)["IntegrationId"]
        api.create_route(**at, RouteKey=key, Target=f"integrations/{id}", AuthorizationType="NONE")
    routes = {"GET /a": {"integration_uri": f"{ARN}:live"}, "POST /b": {"authorization_type": "AWS_IAM"}}
    settings = {"authorizers": {"old": FIRST_FORMAT}, "cors_configuration": {"allow_origins": ["*"]}}
    project.apply(gateway(routes=routes, **settings), "adopt: true")
    assert api.get_api(**at)["CorsConfiguration"] == {"AllowOrigins": ["*"], "AllowCredentials": False}
    targets = {f"integrations/{item['IntegrationId']}": item for item in api.get_integrations(**at)["Items"]}
    first, second = (targets[route["Target"]] for route in api.get_routes(**at)["Items"])
    assert (first["IntegrationUri"], first["RequestParameters"]) == (f"{ARN}:live", mapped["RequestParameters"])
    assert (second["IntegrationSubtype"], len(targets)) == ("SQS-SendMessage", 3)
    assert_settled(aws, project)


def test_mistakes_are_refused_before_any_call(project):
    simple = {"enable_simple_responses": True}
    mistakes = {
        "expected a zip": function(code="src/app.py", **PYTHON)["api"],
        "only one of": function(image_uri="a:1", s3_bucket="builds", s3_key="a")["api"],
        "needs `runtime` and `handler`": function(s3_bucket="builds", s3_key="a")["api"],
        "an image has no `runtime`": function(image_uri="a:1", runtime="python3.13")["api"],
        "needs `log_format: JSON`": function(logging_config={"system_log_level": "WARN"})["api"],
        "sets AWS_REGION itself": function(environment={"variables": {"AWS_REGION": "a"}})["api"],
        "at most 4 KB": function(environment={"variables": {"AB": "a" * 4088}})["api"],
        "only for streams": mapping(QUEUE, starting_position="LATEST"),
        "more than 10 needs": mapping(f"{QUEUE}b", batch_size=11),
        "needs its own stream": mapping(TABLE, starting_position="LATEST"),
        "give the table's ARN here": mapping(f"{TABLE}b/stream/1", starting_position="LATEST"),
        "is not in `authorizers`": gateway(routes={"GET /": {"authorizer": "nobody"}})["gateway"],
        "needs payload format 2.0": gateway(authorizers={"users": FIRST_FORMAT | simple})["gateway"],
        "needs `authorizer_uri`": gateway(authorizers={"users": {}})["gateway"],
    }
    for number, key in enumerate(resource["key"] for resource in mistakes.values()):
        key |= {"name": f"r{number}"} if "name" in key else {"tags": {"Name": f"r{number}"}} if "tags" in key else {}
    project.commit({f"r{number}": resource for number, resource in enumerate(mistakes.values())})
    diagnostics = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    said = {diagnostic["address"]: diagnostic["message"] for diagnostic in diagnostics}
    assert [words for number, words in enumerate(mistakes) if words not in said[f"r{number}"]] == []


def test_the_layer_refuses_what_aws_does(aws, client):
    strict, api = (boto3.client(service, "us-east-1") for service in ("lambda", "apigatewayv2"))
    at = {"ApiId": api.create_api(Name="shop", ProtocolType="HTTP")["ApiId"]}
    id = api.create_integration(**at, IntegrationType="AWS_PROXY", IntegrationUri=ARN)["IntegrationId"]
    api.create_route(**at, RouteKey="GET /", Target=f"integrations/{id}")
    strict.create_function(FunctionName="api", Role=ROLE, PackageType="Image", Code={"ImageUri": "shop:1"})
    aws.client("sqs").create_queue(QueueName="a")
    uuid = aws.client("lambda").create_event_source_mapping(FunctionName="api", EventSourceArn=QUEUE)["UUID"]
    first = {"AuthorizerType": "REQUEST", "AuthorizerPayloadFormatVersion": "1.0", "EnableSimpleResponses": False}
    for call, params in (
        (api.create_authorizer, at | first | {"Name": "a", "IdentitySource": []}),
        (api.update_route, at | {"RouteId": "a", "AuthorizationType": "iam"}),
        (strict.update_event_source_mapping, {"UUID": uuid, "BatchSize": 11}),
        (api.delete_integration, at | {"IntegrationId": id}),
        (strict.tag_resource, {"Resource": ARN, "Tags": {"a": "b"}}),
        (strict.update_function_code, {"FunctionName": "api", "ZipFile": b"zip"}),
        (strict.update_function_configuration, {"FunctionName": "api", "LoggingConfig": {"SystemLogLevel": "WARN"}}),
        (strict.create_event_source_mapping, {"FunctionName": "api", "EventSourceArn": "arn:aws:kinesis:::stream/a"}),
    ):
        with pytest.raises(ClientError):
            call(**params)
    assert len(aws.refusals) == 8


def test_a_mapping_that_has_read_from_its_stream_holds_its_place(aws, project, client, monkeypatch):
    def reading(start, **options):
        reads = mapping(TABLE, stream_arn=ref("orders.stream_arn"), starting_position=start)
        return {"orders": named("dynamodb_table", "orders", **table), "reads": reads | options}

    table = {"hash_key": "id", "attributes": {"id": "S"}, "stream_enabled": True, "stream_view_type": "KEYS_ONLY"}
    client.create_function(FunctionName="api", Role=ROLE, PackageType="Image", Code={"ImageUri": "shop:1"})
    progress, call = {"LastProcessingResult": "No records processed"}, "lambda:GetEventSourceMapping"
    monkeypatch.setitem(EDITS, call, [*EDITS.get(call, ()), lambda params, reply, view: reply.update(progress)])
    project.apply(reading("LATEST"))
    assert project.apply(reading("TRIM_HORIZON")).changes == ["replace reads"]
    progress["LastProcessingResult"] = "OK"
    assert "holds its place in the stream" in messages(project.apply(reading("LATEST"), status=1))
    assert project.apply(reading("LATEST", deletion="force")).changes == ["replace reads"]
