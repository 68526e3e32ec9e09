"""Compares a type with CloudFormation's resource schemas and IAM's list of actions, which cfn-lint carries."""

import json
import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

# What AWS checks or calls on the caller's behalf, so that no emulator sees it asked for. Each has a pattern for the
# names of the properties that bring it about.
_IMPLIED = {
    r"iam:PassRole": r"role|instance_profile",
    r"iam:CreateServiceLinkedRole": r"",
    r"kms:(CreateGrant|DescribeKey|Decrypt|Encrypt|GenerateDataKey\w*)": r"kms|^key_id$",
    r"ec2:(Create|Delete)NetworkInterface": r"subnet",
}
_TAGS_AT_CREATION = r"(Tag[A-Z]\w*|(Add|Create)Tags\w*)"


@cache
def _data(path):
    return json.loads(files("cfnlint").joinpath(f"data/{path}.json").read_bytes())


def _plain(name):
    """`security_group_ids` and `SecurityGroups` are one name."""
    name = name.removesuffix("_wo").replace("_", "").lower()
    return re.sub(r"(arn|id|identifier|name)?s?$", "", name) or name


class Schema:
    def __init__(self, name):
        self._schema = _data(f"schemas/resources/{_data('schemas/providers/us-east-1')[name]}")
        self.paths = list(self._paths(self._schema, ()))

    def _paths(self, node, path):
        if "$ref" in node:
            node = self._schema.get("definitions", {}).get(node["$ref"].rpartition("/")[2], {})
        if "items" in node:
            yield from self._paths(node["items"], path)
        for name, inner in node.get("properties", {}).items() if len(path) < 3 else ():
            yield (*path, name)
            yield from self._paths(inner, (*path, name))

    def marked(self, mark):
        pointers = self._schema.get(f"{mark}Properties", ())
        return [tuple(part for part in pointer.split("/")[2:] if part != "*") for pointer in pointers]

    def named(self, name):
        """The outermost property that is spelled like ours, if there is just one."""
        outputs = self.marked("readOnly")
        for spelling in (lambda text: text.replace("_", "").lower(), _plain):
            alike = [path for path in self.paths if spelling(path[-1]) == spelling(name) and path not in outputs]
            outermost = [path for path in alike if len(path) == min(map(len, alike))]
            if len(outermost) == 1 and (spelling is _plain or len(outermost[0]) == 1):
                return outermost[0]
        return None

    def actions(self, *handlers):
        return {a for name in handlers for a in self._schema.get("handlers", {}).get(name, {}).get("permissions", ())}


def unknown_actions(kind):
    """Those of its permissions that IAM doesn't have."""
    services, allowed = _data("AdditionalSpecs/Policies"), kind.permissions
    actions = (action.lower().split(":") for action in {*allowed.read, *allowed.write, *allowed.scan})
    return sorted(f"{of}:{name}" for of, name in actions if name not in services.get(of, {}).get("Actions", ()))


def differences(kind, entry):
    """Each way in which the type and its entry disagree with the schema: its label -> what it means."""
    schema, names, found = Schema(entry["type"]), entry.get("names", {}), {}
    versions = {field.sent_with for field in kind.properties.values()}
    fields = {
        name: field
        for name, field in kind.properties.items()
        if name != "tags" and name not in versions and not field.procedural and not field.generates
    }
    for name in names.keys() - fields.keys():
        found[f"names {name}"] = "It is no property that is compared: remove it from `names`."
    for name, field in fields.items():
        path = tuple(names[name].split(".")) if names.get(name) else None if name in names else schema.named(name)
        if path in schema.paths:
            found |= _of_property(name, field, path, schema)
        elif path or name not in names:
            near = get_close_matches(name.title().replace("_", ""), map(".".join, schema.paths), 4, 0.3)
            found[f"names {name}"] = f"Give its path in `names`, or null. Near: {', '.join(near)}."
    return found | _of_permissions(kind, schema)


def _of_property(name, field, path, schema):
    def is_marked(mark):
        return any(path[: len(other)] == other for other in schema.marked(mark))

    def parts(mark):
        """Those that we have too."""
        ours = set(map(_plain, _nested_names(field.schema)))
        inner = (other for other in schema.marked(mark) if other[: len(path)] == path != other)
        return [".".join(other) for other in inner if _plain(other[-1]) in ours or not ours]

    theirs, found = ".".join(path), {}
    is_fixed = field.immutable or field.create_only
    sometimes = [theirs] * is_marked("conditionalCreateOnly") + parts("createOnly") + parts("conditionalCreateOnly")
    if is_marked("createOnly"):
        if not is_fixed:
            found[f"updates {name}"] = f"We change it in place, but {theirs} is create-only."
    elif sometimes:
        if not is_fixed:
            found[f"updates {name}"] = f"We always change it in place, but {', '.join(sometimes)} may need a new one."
    elif is_fixed:
        found[f"replaces {name}"] = f"We replace the object or refuse the edit, but {theirs} changes in place."
    unread = [theirs] * is_marked("writeOnly") + parts("writeOnly")
    if unread and not (field.sent_with or field.create_only):
        found[f"reads {name}"] = f"We compare it, but {', '.join(unread)} is write-only."
    elif field.sent_with and not unread:
        found[f"never reads {name}"] = f"We never compare it, but {theirs} can be read."
    return found


def _nested_names(schema):
    for inner in (schema.get("items"), schema.get("additionalProperties"), *schema.get("properties", {}).values()):
        if isinstance(inner, dict):
            yield from _nested_names(inner)
    yield from schema.get("properties", ())


def _of_permissions(kind, schema):
    """The sweep checks the calls that we make. This is about what those calls need besides."""
    ours = {action.lower() for action in (*kind.permissions.read, *kind.permissions.write)}
    fields = {**kind.key, **kind.properties}
    names = [*fields, *(name for field in fields.values() for name in _nested_names(field.schema))]
    implied = [action for action, cause in _IMPLIED.items() if any(re.search(cause, name) for name in names)]
    needed = {a for a in schema.actions("create", "update") if any(re.fullmatch(each, a) for each in implied)}
    services = {action.partition(":")[0] for action in kind.permissions.write}
    if "tags" in fields:
        needed |= {
            a for a in schema.actions("create") if re.fullmatch(f"({'|'.join(services)}):{_TAGS_AT_CREATION}", a)
        }
    return {f"lacks {a}": "CloudFormation's handler needs it." for a in sorted(needed) if a.lower() not in ours}
