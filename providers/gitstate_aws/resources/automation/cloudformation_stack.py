from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Any

from gitstate.sdk import Desired, Field, Live, ProviderError, State, Values, is_known
from gitstate_aws import policy, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    JSON,
    Call,
    Create,
    DeclaredType,
    Entries,
    InTerraform,
    Patch,
    Read,
    Sighting,
    Sometimes,
    Status,
    TagCalls,
    arn,
    described,
    in_tag,
    keyed,
    member,
    output,
    paths,
)
from gitstate_aws.declared.calling import Described
from gitstate_aws.declared.members import Member
from gitstate_aws.fields import TEXTS, allow, number
from gitstate_aws.resource import Problems
from gitstate_aws.resources.automation import stack_templates as templates
from gitstate_aws.tags import Tags

# A stack's tags spread to its resources, which with the usual mark would pass for ours.
_OURS, _ON_A_STACK = "gitstate:", "gitstate:stack:"
_RESOURCES = Read("ListStackResources", "StackResourceSummaries[?ResourceStatus != 'DELETE_COMPLETE']")
_POLICY = Read("GetStackPolicy", only="policy_body")
_UPDATE = Call("UpdateStack", unless=["ValidationError:No updates are to be performed"])
_ALLOW_ALL = {"Effect": "Allow", "Action": "Update:*", "Principal": "*", "Resource": "*"}
_GIVES_OUTPUTS = ("template_body", "parameters", "parameters_wo", "parameters_wo_version")


def _instruction(path: str, doc: str) -> Member:
    return member(path, doc, create_only=True, procedural=True)


def _protected(names: Sequence[str], properties: Values) -> list[str]:
    patterns = properties.get("disposable_resources") or ()
    return [name for name in names if not any(fnmatchcase(name, pattern) for pattern in patterns)]


class Stack(DeclaredType):
    name = "aws.cloudformation_stack"
    doc = "Resources that CloudFormation makes from a template. Its `id` is its name."
    example = """\
vendor:
  type: aws.cloudformation_stack
  key: {name: shop-vendor}
  properties:
    parameters: {Name: shop-vendor-alerts}
    template_body: |
      Parameters:
        Name: {Type: String}
      Resources:
        Alerts:
          Type: AWS::SNS::Topic
          Properties: {TopicName: !Ref Name}
      Outputs:
        Topic: {Value: !Ref Alerts}
"""
    notes = """\
gitstate can't tell what the stack's resources hold, so an update may delete or replace only those that
`disposable_resources` names. A plan refuses a template that drops another. For a replacement, gitstate sends a stack
policy with the update, which CloudFormation then fails and rolls back. That policy doesn't reach into nested stacks.

An update that is rolled back fails the run with CloudFormation's reason. A stack whose creation failed can't be
updated: correct it, and run `gitstate reconcile --replace` on it. What others change in the resources isn't seen.

Tags spread to the resources, so the owner mark is the tag `gitstate:stack:owner`, and adopting or releasing a stack is
an update with the template that it has. There is no `template_url`, since a plan couldn't compare what is behind it.

Neither emulator changes `iam_role_arn` or `notification_arns`, or heeds a stack policy, so tests check those requests.
"""
    key = {"name": keyed("StackName", "The stack's name.", pattern=r"^[a-zA-Z][a-zA-Z0-9-]{0,127}$")}
    properties = {
        "template_body": member(
            "TemplateBody",
            "The template, of at most 51,200 bytes: a mapping, or JSON or YAML text.",
            shape=templates.TEMPLATE,
            satisfies=templates.is_as_declared,
            guarded=True,
            required=True,
        ),
        "parameters": member(
            "Parameters",
            "Values for the template's parameters. One that is left out has the template's default.",
            shape=Entries(),
            default={},
            guarded=True,
        ),
        "parameters_wo": member(
            "Parameters",
            "Values for those with `NoEcho`, which no plan can read.",
            shape=Entries(),
            sensitive=True,
            sent_with="parameters_wo_version",
        ),
        "parameters_wo_version": in_tag(
            "gitstate:version", number(0), "Change this number to send `parameters_wo` again.", default=None
        ),
        "capabilities": _instruction("Capabilities", "What the template is allowed, such as making IAM roles."),
        "disposable_resources": Field(
            TEXTS,
            "The logical ids of resources that an update may delete or replace. `*` is any text.",
            create_only=True,
            procedural=True,
        ),
        "iam_role_arn": member("RoleARN", "A role for CloudFormation to work under, in place of the caller's rights."),
        "notification_arns": member("NotificationARNs", "Topics that get the stack's events.", default=[]),
        "policy_body": member("StackPolicyBody", "A stack policy, which limits updates.", shape=JSON),
        "on_failure": _instruction("OnFailure", "What becomes of a stack whose creation fails."),
        "disable_rollback": _instruction("DisableRollback", "Whether a failed creation keeps what it has made."),
        "timeout_in_minutes": _instruction("TimeoutInMinutes", "When CloudFormation gives up on the creation."),
    }
    outputs = {
        "arn": arn("StackId"),
        "outputs": output("mapping(Outputs)", "The template's outputs, by name.", changes_with=_GIVES_OUTPUTS),
    }
    permissions = allow("cloudformation", read="DescribeStackEvents", also=allow("iam", write="PassRole"))
    plain = "policy_body"
    timeout = 1800

    service = "cloudformation"
    finds = Read("DescribeStacks", "Stacks")
    details = [Read("GetTemplate", TemplateStage="Original"), _POLICY]
    status = Status(
        "StackStatus",
        gone="DELETE_COMPLETE",
        going="DELETE_IN_PROGRESS",
        failed="*_FAILED ROLLBACK_COMPLETE",
        unsettled="REVIEW_IN_PROGRESS",
        busy="*_IN_PROGRESS",
    )
    built_in = "ParentId || starts_with(StackName, 'StackSet-')"
    creates = Create("CreateStack", "@", taken="AlreadyExistsException", later="parameters_wo")
    updates = [Patch("SetStackPolicy", "policy_body"), Patch(_UPDATE)]
    deletes = Call("DeleteStack")
    tag_calls = TagCalls(_UPDATE, _UPDATE)
    data = [Sometimes("its resources, with whatever they hold", _RESOURCES)]
    terraform = InTerraform(id="{StackId}", options={"marked": False})  # its mark would spread to the resources
    absent = ("ValidationError:does not exist",)
    passing = {"ValidationError:cannot be assumed": 4, "ValidationError:_IN_PROGRESS state": 20}

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._declared: dict[Any, Any] = {}  # by stack, the `parameters` that the head gives it
        self._updated: set[str] = set()  # the stacks whose rollback would be this run's failure

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = {each.key["name"]: each.properties.get("parameters") for each in head}
        self._updated = set()

    def tidied(self, document: Reply) -> Reply:
        """Without the parameters that can't be read, or that config leaves at their default."""
        template, declared = document.get("TemplateBody"), self._declared.get(document.get("StackName"))
        defaults, hidden = templates.default_parameters(template), templates.hidden_parameters(template)
        given = {each.get("ParameterKey"): each.get("ParameterValue", "") for each in document.get("Parameters", ())}
        shown = {
            name: value
            for name, value in given.items()
            if name not in hidden and (value != defaults.get(name) or (isinstance(declared, dict) and name in declared))
        }
        return document | {"Parameters": shown, "ParameterNames": list(given)}

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        document = sighting.document
        own = {
            name.replace(_ON_A_STACK, _OURS, 1): value
            for name, value in tagged.items()
            if not name.startswith(_OURS) or (name.startswith(_ON_A_STACK) and "ParentId" not in document)
        }
        live = super().described(sighting, own if "StackStatus" in document else tagged, properties)
        word = document.get("StackStatus")
        if live.failed or (word == "UPDATE_ROLLBACK_COMPLETE" and live.id in self._updated):
            progress = ": ".join(filter(None, [word, self._cause(live) or document.get("StackStatusReason")]))
            return replace(live, state=State.UNSETTLED, failed=True, progress=progress)
        return live

    def _cause(self, live: Live) -> str | None:
        """The first failure of its last operation. The stack itself seldom says more than that there was one."""
        events = self.items(Read("DescribeStackEvents", "StackEvents"), self.facts(live))
        latest = takewhile(lambda event: event.get("ResourceStatusReason") != "User Initiated", events)
        failures = [event for event in latest if event.get("ResourceStatus", "").endswith("_FAILED")]
        return (
            f"{failures[-1].get('LogicalResourceId')}: {failures[-1].get('ResourceStatusReason')}" if failures else None
        )

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        wanted = desired.properties
        template = wanted.get("template_body")
        if not (live and template and is_known([template, wanted.get("disposable_resources")])):
            return
        before, after = (templates.section(each, "Resources") for each in (live.properties["template_body"], template))
        if after and (dropped := _protected([name for name in before if name not in after], wanted)):
            there = {each["LogicalResourceId"] for each in self.items(_RESOURCES, self.facts(live))}
            if lost := ", ".join(name for name in dropped if name in there):
                cause = f"the template drops {lost}, which CloudFormation would delete with any data."
                raise ProviderError(cause, f"To allow that, add `disposable_resources: [{lost}]`.")

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation == "CreateStack" and facts.get("parameters_wo"):
            request = paths.overlaid(request, {"Parameters": facts["parameters_wo"]})
        if "Tags" not in request:
            return request
        tagged = {name: value for name, value in request["Tags"].items() if not name.startswith("aws:")}
        renamed = {_ON_A_STACK + n.removeprefix(_OURS) if n.startswith(_OURS) else n: v for n, v in tagged.items()}
        return request | {"Tags": renamed}

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        """All but the policy is one operation, which CloudFormation does or rolls back as a whole."""
        if described(live).document.get("StackStatus") in ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "CREATE_FAILED"):
            cause = f"{live.id} can't be updated, since its creation failed ({live.progress})"
            raise ProviderError(cause, "Run `gitstate reconcile --replace` on it.")
        if "policy_body" in changes:
            self.updates[0].apply(self, live, changes, {"policy_body": changes["policy_body"]})
        if changes.keys() - {"policy_body"}:
            edits = tags.remarked(live, live.owner) | self._kept(changes)
            if "tags" in changes:
                edits |= dict.fromkeys(live.properties["tags"]) | tags.declared(changes["tags"])
            self._send_update(live, desired.properties, changes, edits)

    def retag(self, live: Live, edits: Mapping[str, str | None]) -> None:
        self._send_update(live, {}, {}, edits)

    def _send_update(self, live: Live, declared: Values, changes: Values, edits: Values) -> None:
        document, wanted = described(live).document, {**declared, **changes}
        template = wanted.get("template_body")  # even if it is the same, since the previous one is already transformed
        request = {
            "TemplateBody": templates.TEMPLATE.write(template, None),
            "UsePreviousTemplate": None if template else True,
            "Parameters": _parameters(document, template or document.get("TemplateBody"), wanted),
            "Capabilities": wanted.get("capabilities", document.get("Capabilities")),
            "RoleARN": changes.get("iam_role_arn"),
            "NotificationARNs": changes.get("notification_arns"),
            "Tags": paths.overlaid(described(live).tagged, edits),
            "StackPolicyDuringUpdateBody": self._guard(live, wanted),
        }
        if self.send(_UPDATE, self.facts(live), request):
            self._updated.add(live.id)

    def _guard(self, live: Live, wanted: Values) -> str | None:
        """The stack's own policy, which this one stands in for, and a ban on losing what isn't disposable."""
        names = [each["LogicalResourceId"] for each in self.items(_RESOURCES, self.facts(live))]
        if not (protected := _protected(names, wanted)):
            return None
        own = policy.read(paths.get(next(self.items(_POLICY, self.facts(live)), None), "StackPolicyBody"))
        resources = "*" if protected == names else [f"LogicalResourceId/{name}" for name in protected]
        ban = {"Effect": "Deny", "Action": ["Update:Replace", "Update:Delete"], "Principal": "*", "Resource": resources}
        statements = paths.get(own, "[Statement][]") if own else [_ALLOW_ALL]
        return json.dumps({"Statement": [*statements, ban]}, separators=(",", ":"))

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if described(live).document.get("EnableTerminationProtection"):
            return "AWS protects it from deletion", "First turn its termination protection off."
        return None

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if "on_failure" in properties and "disable_rollback" in properties:
            yield "disable_rollback", "it can't go with `on_failure`"
        if isinstance(tagged := properties.get("tags"), dict) and "" in tagged.values():
            yield "tags", "a stack's tag can't be empty"
        template, parameters = properties.get("template_body"), properties.get("parameters")
        if not (template and is_known(template)):
            return
        if templates.is_too_long(template):
            yield "template_body", "CloudFormation takes at most 51,200 bytes"
        elif isinstance(parameters, dict):
            for name in sorted(templates.hidden_parameters(template) & parameters.keys()):
                yield "parameters", f"{name} has `NoEcho` and can't be compared, so it belongs in `parameters_wo`"


def _parameters(document: Values, template: Any, wanted: Values) -> list[Values]:
    """Where config has no `parameters`, or no `parameters_wo`, those of that kind keep their values."""
    given = {**(wanted.get("parameters") or {}), **(wanted.get("parameters_wo") or {})}
    known, hidden = templates.section(template, "Parameters"), templates.hidden_parameters(template)
    kept = [
        name
        for name in document.get("ParameterNames", ())
        if name in known and name not in given and ("parameters_wo" if name in hidden else "parameters") not in wanted
    ]
    return [
        *({"ParameterKey": name, "ParameterValue": value} for name, value in given.items()),
        *({"ParameterKey": name, "UsePreviousValue": True} for name in kept),
    ]
