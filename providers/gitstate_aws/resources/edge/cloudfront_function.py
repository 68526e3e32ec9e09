from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Live, State, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    Data,
    DeclaredType,
    InTerraform,
    Items,
    Put,
    Read,
    Scalar,
    Sighting,
    TagCalls,
    arn,
    described,
    keyed,
    member,
)
from gitstate_aws.fields import BOOLEAN, TEXT, allow
from gitstate_aws.resources.edge.policies import pruned

_STORE = Converted(TEXT, lambda arn: {"KeyValueStoreARN": arn}, lambda item: item["KeyValueStoreARN"])


class Function(DeclaredType):
    name = "aws.cloudfront_function"
    doc = "JavaScript that runs on a distribution's requests or responses. Its `arn` goes in a `function_association`."
    example = """\
index_pages:
  type: aws.cloudfront_function
  key: {name: shop-index-pages}
  properties:
    runtime: cloudfront-js-2.0
    code: |
      function handler(event) {
        if (event.request.uri.endsWith('/')) event.request.uri += 'index.html';
        return event.request;
      }
"""
    notes = """\
A function has a draft and a published version, and distributions run the published one. Config describes the draft.
Each change is published unless `publish` is `false`, and a run that stopped in between is finished by the next.
gitstate doesn't wait while it spreads. With `ignore` on `code`, someone else's draft goes out only with a change.
"""
    key = {"name": keyed("Name", "The name.", pattern=r"^[\w-]+$")}
    properties = {
        "code": member(
            "FunctionCode",
            "The source, of at most 10 KB.",
            shape=Scalar({**TEXT, "minLength": 1}),
            required=True,
            guarded=True,
        ),
        "runtime": member("FunctionConfig.Runtime", "The version of the language.", required=True),
        "comment": member("FunctionConfig.Comment", "A description.", schema={**TEXT, "maxLength": 128}, default=""),
        "key_value_store_associations": member(
            "FunctionConfig.KeyValueStoreAssociations",
            "The ARN of a key value store that it can read.",
            shape=Items(_STORE),
            default=[],
        ),
        "publish": member(
            "IsPublished",
            "Whether the draft is published. `false` leaves the published version as it is.",
            shape=Scalar(BOOLEAN),
            default=True,
            satisfies=lambda live, declared: not declared,
        ),
    }
    outputs = {"arn": arn("arn:{partition}:cloudfront::{account}:function/{name}")}
    permissions = allow("cloudfront", write="PublishFunction")

    service = "cloudfront"
    is_global = True
    id = "arn:{partition}:cloudfront::{account}:function/{name}"  # a bare name might be an origin's too
    target = {"IfMatch": "{ETag}"}
    finds = Read("DescribeFunction", "merge(FunctionSummary || `{}`, {ETag: ETag})", Stage="DEVELOPMENT")
    scans = Read("ListFunctions", "FunctionList.Items", Stage="DEVELOPMENT")
    details = [
        Read("GetFunction", "{FunctionCode: FunctionCode}", Stage="DEVELOPMENT"),
        Read("GetFunction", "FunctionCode", into="LiveCode", unless=["NoSuchFunctionExists"], Stage="LIVE"),
        Read(
            "DescribeFunction",
            "FunctionSummary.FunctionConfig",
            into="LiveConfig",
            unless=["NoSuchFunctionExists"],
            Stage="LIVE",
        ),
    ]
    creates = Create("CreateFunction", "FunctionSummary", taken="FunctionAlreadyExists")
    updates = [Put("UpdateFunction")]
    deletes = Call("DeleteFunction")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", Resource="{arn}")
    data = [Data("code that no commit declared")]
    terraform = InTerraform(id="{name}", options={"marked": False})
    absent = ("NoSuchFunctionExists", "NoSuchResource")
    passing = {"PreconditionFailed": 1, "FunctionInUse": 6}

    _published_by_default: frozenset[str] = frozenset()

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        """What config leaves out isn't compared, but a draft must still be published."""
        self._published_by_default = frozenset(
            str(each.key["name"])
            for each in head
            if "publish" not in each.properties and not {("code",), ("publish",)} & set(each.ignored)
        )

    def tidied(self, document: Reply) -> Reply:
        draft = [document.get("FunctionCode")], [pruned(document.get("FunctionConfig"))]
        published = document.get("LiveCode"), [pruned(each) for each in document.get("LiveConfig", ())]
        return document | {"IsPublished": draft == published}

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        if live and not live.properties["publish"] and described(live).key["name"] in self._published_by_default:
            return replace(live, unfinished=frozenset({"publish"}))
        return live

    def create(self, desired: Desired) -> Live:
        return replace(super().create(desired), state=State.BUSY)  # so it is read, and found to be a draft

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if "FunctionConfig" not in request:
            return request
        return request | {"FunctionConfig": {"Comment": "", **pruned(request["FunctionConfig"])}}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        facts, put = self.facts(live), self.updates[0]
        assert isinstance(put, Put)
        if edits := {name: value for name, value in changes.items() if name != "publish"}:
            reply = self.send(put.call, facts, put.body(self, live, edits, edits))
            # botocore's model calls this header `ETtag`, so the reply may lack it.
            facts["ETag"] = reply.get("ETag") or next(self.items(self.finds, facts, unless=()))["ETag"]
        if desired.properties.get("publish", ("publish",) not in desired.ignored):
            self.send("PublishFunction", facts)

    def contents(self, live: Live) -> str | None:
        declared, shape = [each.get("code") for each in live.declared], Scalar(TEXT)
        versions = [live.properties.get("code"), *map(shape.read, described(live).document.get("LiveCode", ()))]
        return self.data[0].words if is_known(declared) and any(code not in declared for code in versions) else None
