"""A plan saved for `apply FILE`. It is never executed: it bounds what a fresh plan may do."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gitstate.changes.model import Plan
from gitstate.changes.records import change_records, may_be_equal
from gitstate.config import provider_named
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.history.ranges import Range, current_commit, deepen, fetch_commit
from gitstate.history.repository import Repository
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.record import Record
from gitstate.sdk import Field, ResourceType

FORMAT_VERSION = 1
_REPLAN = "Plan again, and have the new plan reviewed."

# What may be left of a change that was applied in part.
_REMAINDERS = {
    "create": {"create", "adopt", "update"},
    "replace": {"replace", "create", "adopt", "update"},
    "adopt": {"adopt", "update"},
}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(properties), "properties": properties}


_TEXT, _MAYBE_TEXT = {"type": "string"}, {"type": ["string", "null"]}
_CHANGE = _object(
    **dict.fromkeys(["action", "address", "type", "scope"], _TEXT),
    key={"type": "object"},
    object_id=_MAYBE_TEXT,
    diff={"type": "object", "additionalProperties": _object(before={}, after={})},
)
_SCHEMA = _object(
    format_version={"const": FORMAT_VERSION},
    project=_TEXT,
    environment=_TEXT,
    base=_MAYBE_TEXT,
    head=_TEXT,
    changes={"type": "array", "items": _CHANGE},
    saved=_object(
        config_digest=_TEXT,
        planned_from=_MAYBE_TEXT,
        parameters={"type": "object", "additionalProperties": _TEXT},
        lookback={"type": "integer", "minimum": 0},
        exclude={"type": "array", "items": _TEXT},
        allow_mass_delete={"type": "boolean"},
    ),
)
_SCHEMA["properties"]["saved"]["properties"] |= {  # only with --replace
    "replace": {"type": "array", "items": _TEXT},
    "asked_at": _TEXT,
    "record": _MAYBE_TEXT,
}


def present_time() -> str:
    return datetime.now(UTC).isoformat()


def save(path: Path, document: dict[str, Any], project: Project, request: Request) -> None:
    saved = {
        "config_digest": project.files.digest,
        "planned_from": None if request.span.merging else current_commit(project.repository),
        "parameters": dict(request.inputs.parameters),
        "lookback": request.lookback,
        "bounded": request.bounded,
        "exclude": list(request.exclude),
        "allow_mass_delete": request.allow_mass_delete,
    } | ({"changed": True} if request.changed else {})
    if request.replace:
        saved |= {"replace": list(request.replace), "asked_at": present_time(), "record": project.record.stamp}
        if not project.record.stamp and (record := next(filter(_may_repeat, document["changes"]), None)):
            message = f"{record['address']}: with no record of runs, `apply` couldn't tell whether it is replaced yet."
            remedy = "Use `gitstate reconcile --replace`. Or, unless `lock` is `none`, reconcile once and plan again."
            raise Failure(error("plan_file", message, remedy))
    try:
        path.write_text(json.dumps(document | {"saved": saved}, indent=2) + "\n")
    except OSError as problem:
        raise Failure(error("plan_file", f"Can't write {path}: {problem.strerror}.")) from None


@dataclass(frozen=True)
class SavedPlan:
    document: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> SavedPlan:
        import jsonschema

        try:
            document = json.loads(path.read_bytes())
            jsonschema.validate(document, _SCHEMA)
        except OSError as problem:
            raise Failure(error("plan_file", f"Can't read {path}: {problem.strerror}.")) from None
        except (ValueError, RecursionError, jsonschema.ValidationError) as problem:
            cause = getattr(problem, "message", str(problem))[:200]
            message = f"{path} is not a saved plan that this release can read: {cause}."
            raise Failure(error("plan_file", message, "Make one with `gitstate plan RANGE --out FILE`.")) from None
        return cls(document)

    @property
    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = self.document["saved"]
        return options

    @property
    def asked_at(self) -> str | None:
        return self.options.get("asked_at")

    def to_replace(self, runs: Record) -> set[str]:
        """The ids of the objects that --replace may mean. An earlier attempt's new objects are not replaced in turn."""
        if runs.replacing == self.asked_at and not runs.attempted:  # it has been applied in full
            return set()
        return {record["object_id"] for record in self.document["changes"] if record["action"] == "replace"}

    def locate(self, repository: Repository, environment: str | None) -> tuple[Project, Range]:
        """The commit to apply: HEAD if it has the planned config, as it does after a squash or a rebase."""
        document, here = self.document, current_commit(repository)
        if environment not in (None, document["environment"]):
            raise Failure(error("plan_mismatch", f"The saved plan is for the environment {document['environment']}."))
        deepen(repository)
        other = [fetch_commit(repository, document["head"])] if here == self.options["planned_from"] else []
        for head in filter(None, [*other, here]):
            project = Project.at(repository, head, document["environment"])
            if project.header.project != document["project"]:
                raise Failure(error("plan_mismatch", f"The saved plan is for the project {document['project']}."))
            if project.files.digest == self.options["config_digest"]:
                base = document["base"] and fetch_commit(repository, document["base"])
                return project, Range(base, head, base_unknown=base is None)
        raise Failure(error("plan_outdated", "HEAD's config is not the one that the saved plan was made for.", _REPLAN))

    def objections(self, plan: Plan, runs: Record) -> Iterator[Diagnostic]:
        approved = defaultdict(list)
        for record in self.document["changes"]:
            approved[record["address"], record["type"], record["scope"]].append(record)
        for change, record in zip(plan.changes, change_records(plan), strict=True):
            fields = kind.properties if (kind := _type_named(change.type)) else {}
            if not any(_holds(saved, record, fields) for saved in approved[change.address, change.type, change.scope]):
                names = f" of {', '.join(change.diff)}" if change.diff and change.action != "create" else ""
                message = f"{change.address}: the saved plan doesn't hold this {change.action}{names}."
                yield error("not_in_saved_plan", message, _REPLAN, change.origin.location, change.address)
            elif _may_repeat(record) and (runs.stamp is None or runs.stamp != self.options.get("record")):
                message = f"{change.address}: a run since this plan was saved may have replaced it already."
                remedy = "Run `gitstate reconcile` to finish that run. If the object is still the old one, plan again."
                yield error("plan_outdated", message, remedy, change.origin.location, change.address)


def _may_repeat(record: dict[str, Any]) -> bool:
    """Whether only --replace asks for it, and nothing would tell the new object from the old, as its name is its id."""
    is_asked = record["action"] == "replace" and not any(each.get("forces_replace") for each in record["diff"].values())
    return is_asked and bool((kind := _type_named(record["type"])) and kind.unique)


def _type_named(name: str) -> type[ResourceType] | None:
    """None for one of Terraform's, whose name has no dot."""
    provider = provider_named(name.partition(".")[0]) if "." in name else None
    return provider.type_named(name) if provider else None


def _holds(saved: dict[str, Any], fresh: dict[str, Any], fields: Mapping[str, Field]) -> bool:
    action = saved["action"]
    if fresh["action"] not in _REMAINDERS.get(action, {action}) or not _fills(saved["key"], fresh["key"]):
        return False
    if fresh["action"] == action and saved.get("on_delete", fresh.get("on_delete")) != fresh.get("on_delete"):
        return False
    if action in ("create", "replace") and fresh["action"] != "replace":
        # Part of it ran. Taking a stranger's object is no remainder of a create, even though `adopt` would allow it.
        if fresh["action"] == "adopt" and not fresh["owner"].get("interrupted"):
            return False
        return all(
            _allows(saved["diff"][n], d) if n in saved["diff"] else action == "replace"
            for n, d in fresh["diff"].items()
        )
    if saved["object_id"] != fresh["object_id"] or (
        fresh["action"] == action and saved.get("owner") != fresh.get("owner")
    ):
        return False
    return all(
        name in saved["diff"]
        and _allows(saved["diff"][name], delta)
        and _is_on_the_way(saved["diff"][name], delta, fields.get(name))
        for name, delta in fresh["diff"].items()
    )


def _is_on_the_way(saved: dict[str, Any], fresh: dict[str, Any], spec: Field | None) -> bool:
    """Whether the present value is the saved one, or what an update of several calls leaves when it stops part way."""
    if saved["before"] == fresh["before"] or _both_hide(saved, fresh):
        return True
    try:
        now, was, wanted = (
            set(_leaves(spec.canonical(v) if spec else v)) for v in (fresh["before"], saved["before"], fresh["after"])
        )
    except (ValueError, TypeError, KeyError, AttributeError):  # a part that is still unknown
        return False
    return isinstance(fresh["before"], dict | list) and was & wanted <= now <= was | wanted


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from (leaf for name, item in value.items() for leaf in _leaves(item, f"{path}/{name}"))
    elif isinstance(value, list):
        yield from (leaf for item in value for leaf in _leaves(item, path))
    else:
        yield path, value


def _allows(saved: dict[str, Any], fresh: dict[str, Any]) -> bool:
    if _both_hide(saved, fresh):
        return may_be_equal(saved["after"], fresh["after"])
    return _fills(saved["after"], fresh["after"]) if saved.get("unknown") else bool(saved["after"] == fresh["after"])


def _both_hide(saved: dict[str, Any], fresh: dict[str, Any]) -> bool:
    """Which parts they hide depends on the secrets that each run has."""
    return bool(saved.get("sensitive") and fresh.get("sensitive"))


def _fills(saved: Any, fresh: Any) -> bool:
    """Whether a value is the saved one with its unknown parts, which are null, now known."""
    if isinstance(saved, dict) and isinstance(fresh, str):
        with suppress(ValueError, RecursionError):  # a document, as its text
            fresh = json.loads(fresh)
    if isinstance(saved, dict) and isinstance(fresh, dict):
        return fresh.keys() <= saved.keys() and all(_fills(item, fresh.get(name)) for name, item in saved.items())
    if isinstance(saved, list) and isinstance(fresh, list):
        return len(saved) == len(fresh) and all(map(_fills, saved, fresh))
    return saved is None or bool(saved == fresh)
