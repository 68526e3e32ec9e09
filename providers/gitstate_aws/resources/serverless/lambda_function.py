from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Output, Permissions, ProviderError, Query, State, Unfinished, Values, is_known
from gitstate_aws import additions, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import Tagged
from gitstate_aws.fields import allow, integer, present, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.serverless import function_code as code
from gitstate_aws.resources.serverless import function_settings as settings
from gitstate_aws.resources.serverless.lambda_calls import ABSENT, PASSING, TAG_CALLS, TAKEN, invoke_arn
from gitstate_aws.resources.serverless.lambda_permission import Permission
from gitstate_aws.unshown import unless_shown

_RESERVED = "reserved_concurrent_executions"
_ZIP_KEY = "SourceKMSKeyArn"  # config can't say it, and new code without it would get AWS's own key
_CHECKED_BY_LAMBDA = (
    "iam:PassRole s3:GetObject s3:GetObjectVersion ecr:BatchGetImage ecr:GetDownloadUrlForLayer"
    " ecr:GetRepositoryPolicy ecr:SetRepositoryPolicy ec2:DescribeSecurityGroups ec2:DescribeSubnets ec2:DescribeVpcs"
    " ec2:GetSecurityGroupsForVpc kms:CreateGrant kms:DescribeKey kms:Encrypt kms:GenerateDataKey"
)


class Function(NamedResource, Tagged):
    name = "aws.lambda_function"
    doc = "A function. Its `id` is its name."
    example = """\
thumbnails_role:
  type: aws.iam_role
  key: {name: shop-thumbnails}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
thumbnails:
  type: aws.lambda_function
  key: {name: shop-thumbnails}
  properties:
    role: ${{ resources.thumbnails_role.arn }}
    image_uri: 123456789012.dkr.ecr.us-east-1.amazonaws.com/thumbnails:1.4.0
    memory_size: 512
    environment:
      variables: {WIDTH: "320"}
"""
    notes = """\
The code is one of:

- `code: ${{ archive('FOLDER') }}`. Its hash is compared with Lambda's, so code that was changed by hand is put back.
- `s3_bucket` and `s3_key`. Lambda forgets where its code came from, so the place and the hash that it gave are kept in
  the tags `gitstate:s3-bucket`, `gitstate:s3-key`, `gitstate:s3-object-version` and `gitstate:source-code-hash`, and
  the key must be text that a tag can hold. Code that was changed by hand is put back. Each plan downloads the zip, and
  loads one that was overwritten, unless `s3_object_version` or `source_code_hash` says which zip is meant. That takes
  `s3:GetObject`, which the read-only policy leaves out: `drift` lists a zip that it can't read as not compared.
  Before code with a `source_code_hash` is loaded, the plan downloads the zip and refuses another hash. If it may not
  read the zip, or that isn't there yet, the check waits for the apply.
- `image_uri`. It is compared as text, so give each image a new tag, or use its digest.

With none, the code is left to others, and the function can be adopted and changed but not created. Going from a zip to
an image or back replaces the function, and with it the permissions that refer to it. Settings are changed first and the
code next, each once the last has finished. An update that Lambda fails is an error, and the next run tries again.

A function is deleted or replaced only with `deletion: force` while it has code or an environment variable that no
commit declared, a published version, or a permission, an alias or a URL that the run doesn't delete.

In `environment`, a plan hides each value that comes from a secret, and each real one that no commit declared.
`discover` leaves it out, as it does the code.

Lambda keeps a function's network interfaces for up to 20 minutes after it leaves a network, so give a subnet or a
security group that goes with it a longer `timeout`.

moto has no states, and can't change `architectures`, `dead_letter_config`, `ephemeral_storage`, `image_config`,
`kms_key_arn`, `logging_config` or `tracing_config`, so the tests' own layer plays those parts, and checks each
request against botocore's service model. Plain moto never returns `logging_config`, so it always shows as drift there.
"""
    key = {"name": text("The function's name.", r"^[a-zA-Z0-9_-]{1,64}$", required=True)}
    properties = {
        **code.FIELDS,
        **settings.FIELDS,
        _RESERVED: integer("How many may run at once; -1 sets none aside and no limit.", -1, default=-1),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The function's ARN.", identifies=True, from_key=True),
        "invoke_arn": Output("The function as API Gateway names it.", recognizable=True, from_key=True),
    }
    permissions = allow(
        "lambda",
        read="GetFunction ListTags GetPolicy ListAliases ListVersionsByFunction GetFunctionUrlConfig",
        write="CreateFunction DeleteFunction UpdateFunctionCode UpdateFunctionConfiguration PutFunctionConcurrency"
        " DeleteFunctionConcurrency GetLayerVersion TagResource UntagResource",
        scan="ListFunctions",
        also=Permissions(read=("kms:Decrypt",), write=tuple(_CHECKED_BY_LAMBDA.split())),
    )
    settles = True
    plain = """
        s3_bucket s3_key s3_object_version image_uri role runtime handler layers kms_key_arn dead_letter_config
        vpc_config logging_config image_config.working_directory"""

    service = "lambda"
    tag_calls = TAG_CALLS
    absent = ABSENT
    passing = PASSING

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._awaited: set[str] = set()  # functions with a write whose outcome no read has shown yet
        self._following: dict[str, Values] = {}  # the declared properties of those that follow a key in S3
        self._zips: dict[tuple[str, str, str | None], str] = {}  # hashes, so that a zip is downloaded once
        self._loaded: dict[str, tuple[Values, str]] = {}  # function -> the place in S3 just loaded, and its hash

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._following = {each.key["name"]: each.properties for each in head if code.follows_its_key(each)}
        self._zips = {}

    def predict(self, key: Values) -> Values:
        arn = self.connection.arn("lambda", f"function:{key['name']}")
        return {"id": key["name"], "arn": arn, "invoke_arn": invoke_arn(arn)}

    def scan(self) -> Iterable[Query]:
        return [Query({"name": item["FunctionName"]}) for item in self.api.items("ListFunctions", "Functions")]

    def read(self, query: Query) -> Live | None:
        name = query.key["name"]
        reply = self.api.get("GetFunction", FunctionName=name)
        if not reply:
            return None
        item = reply["Configuration"]
        # Lambda answers without what the caller may not see, and no tags would read as no mark.
        parts = {
            "environment": item.get("Environment", {}),
            "image_config": item.get("ImageConfigResponse", {}),
            "image_uri": reply.get("Code", {}) if item.get("PackageType") == "Image" else {},
        }
        errors = [reply.get("TagsError"), *(part.get("Error") for name, part in parts.items() if name in query.wanted)]
        if error := next(filter(None, errors), None):
            message = f"lambda:GetFunction left out part of {name}: {error.get('ErrorCode')}: {error.get('Message')}"
            raise ProviderError(message, "Allow `lambda:ListTags`, and `kms:Decrypt` with the function's key.")
        live, failure = self._parse(reply), _failure(item)
        if name in self._awaited and live.state is State.READY:
            self._awaited.discard(name)
            if failure:
                why = ": ".join(failure)
                raise ProviderError(f"Lambda could not set up {name}: {why}", "Correct that, and run again.")
        # Lambda tries again at the next write, but fetches an image only when it is sent.
        again = "image_uri" if failure and "Image" in failure[0] and live.properties["image_uri"] else "role"
        return replace(live, unfinished=frozenset({again})) if failure else self._against_its_zip(live)

    def _against_its_zip(self, live: Live) -> Live:
        """With `s3_key` to be sent again, if the zip there is no longer the one that was loaded."""
        declared, has = self._following.get(live.id), live.properties
        if declared is None or not has["s3_key"]:
            return live
        digest = self._digest(has["s3_bucket"], has["s3_key"], None)
        if digest is None:
            unchanged = (name for name in ("s3_bucket", "s3_key") if declared.get(name) == has[name])
            return replace(live, withheld=frozenset(unchanged))
        return live if digest == has["source_code_hash"] else replace(live, unfinished=frozenset({"s3_key"}))

    def _digest(self, bucket: str, key: str, version: str | None) -> str | None:
        place = bucket, key, version
        if place not in self._zips and (digest := code.digest_in_s3(self.connection.client("s3"), *place)):
            self._zips[place] = digest
        return self._zips.get(place)

    def _parse(self, reply: Reply) -> Live:
        item = reply["Configuration"]
        reserved = reply.get("Concurrency", {}).get("ReservedConcurrentExecutions", -1)
        properties = {**code.parse(reply), **settings.parse(item), _RESERVED: reserved}
        known = self.predict({"name": item["FunctionName"]})
        outputs = {**known, **present({_ZIP_KEY: reply.get("Code", {}).get(_ZIP_KEY)})}
        live = self.live(known["id"], reply.get("Tags", {}), properties, outputs, _state(item))
        return live if properties["code"] or properties["image_uri"] is not None else unless_shown(live, *code.FIELDS)

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        """Refuse code that is missing or is not what config says, before the function or its settings are touched."""
        wanted = {name: value for name, value in desired.properties.items() if name in code.FIELDS}
        if not is_known(wanted) or (live and self.canonical(wanted) == {n: live.properties[n] for n in wanted}):
            return
        code.render(wanted)
        if "source_code_hash" in wanted and (
            digest := self._digest(wanted["s3_bucket"], wanted["s3_key"], wanted.get("s3_object_version"))
        ):
            code.origin(wanted, digest)

    def create(self, desired: Desired) -> Live:
        wanted, tagged = desired.properties, tags.at_creation(desired)
        source = code.render(wanted)
        item = self.api.write(
            "CreateFunction",
            taken=TAKEN,
            FunctionName=desired.key["name"],
            PackageType="Image" if "ImageUri" in source else "Zip",
            Code=source,
            Architectures=wanted.get("architectures"),
            Tags=tagged,
            **settings.render(present(wanted)),
        )
        self._sent(item, source)
        return self._parse({"Configuration": item, "Code": source, "Tags": tagged})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.get(_RESERVED) == -1:
            self.api.write("DeleteFunctionConcurrency", FunctionName=live.id)
        elif _RESERVED in changes:
            limit = changes[_RESERVED]
            self.api.write("PutFunctionConcurrency", FunctionName=live.id, ReservedConcurrentExecutions=limit)
        source = code.render({**desired.properties, **changes}) if changes.keys() & code.FIELDS.keys() else {}
        if request := settings.render(changes):
            self._sent(self.api.write("UpdateFunctionConfiguration", FunctionName=live.id, **request), {})
            if source:
                raise Unfinished("its settings to apply")
        elif source:
            self._load(live, desired, source, changes.get("architectures", live.properties["architectures"]))

    def _load(self, live: Live, desired: Desired, source: Values, architectures: list[str]) -> None:
        digest = live.properties["source_code_hash"]
        if self._loaded.pop(live.id, None) == (source, digest):
            self.add_tags(live, code.origin(desired.properties, digest))
            return
        kept: Reply = {"Architectures": architectures, _ZIP_KEY: live.outputs.get(_ZIP_KEY)}
        self._sent(self.api.write("UpdateFunctionCode", FunctionName=live.id, **kept, **source), source)
        if "S3Key" in source:  # Lambda takes no tags during an update
            raise Unfinished("its code to load")

    def _sent(self, item: Reply, source: Values) -> None:
        self._awaited.add(item["FunctionName"])
        if "S3Key" in source:
            self._loaded[item["FunctionName"]] = (source, item["CodeSha256"])

    def contents(self, live: Live) -> str | None:
        variables = (live.properties["environment"] or {}).get("variables", {})
        names = additions.undeclared(live, variables, "environment", "variables")
        lost = [] if additions.is_declared(live, *code.SOURCES) else ["code that no commit declared"]
        return ", ".join([*lost, *(f"the variable {name}" for name in names)]) or None

    def parts(self, live: Live) -> dict[str, str]:
        permissions, asked = Permission(self.connection), {"unless": self.absent, "FunctionName": live.id}
        statements = permissions.statements({"function_name": live.id}).items()
        # moto also lists those of the versions here.
        own = (id for id, each in statements if not re.search(":function:[^:]+:", str(each.get("Resource"))))
        keys = ({"function_name": live.id, "statement_id": id} for id in own)
        parts = {permissions.predict(key)["id"]: f"the permission {key['statement_id']}" for key in keys}
        for alias in self.api.items("ListAliases", "Aliases", **asked):
            parts[alias["AliasArn"]] = f"the alias {alias['Name']}"
        if not additions.is_declared(live, "publish"):  # with which Terraform makes a version of each commit's code
            versions = self.api.items("ListVersionsByFunction", "Versions", **asked)
            parts |= {
                v["FunctionArn"]: f"the version {v['Version']}"
                for v in versions
                if v.get("Version", "$LATEST") != "$LATEST"
            }
        url = self.api.get("GetFunctionUrlConfig", FunctionName=live.id).get("FunctionUrl")
        return parts | ({url: "a URL"} if url else {})

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteFunction", FunctionName=live.id)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from code.conflicts(properties)
        yield from settings.conflicts(properties)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        unsaid = {"code", "source_code_hash", "environment"}
        if not properties.get("s3_key"):
            unsaid |= {"s3_bucket", "s3_key", "s3_object_version"}
        if properties.get("logging_config") == {"log_format": "Text", "log_group": f"/aws/lambda/{key['name']}"}:
            unsaid.add("logging_config")
        return {name: value for name, value in properties.items() if name not in unsaid}


def _state(item: Reply) -> State:
    if item.get("State") == "Deleting":
        return State.GOING
    return State.BUSY if item.get("State") == "Pending" or item.get("LastUpdateStatus") == "InProgress" else State.READY


def _failure(item: Reply) -> tuple[str, str] | None:
    for status in ("State", "LastUpdateStatus"):
        if item.get(status) == "Failed":
            return item.get(f"{status}ReasonCode", "Failed"), item.get(f"{status}Reason", "")
    return None
