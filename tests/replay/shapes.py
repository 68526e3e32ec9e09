"""What botocore's shapes tell about a reply: where its objects are, what names them, and what state they are in."""

import re
from functools import cache

PAGING = re.compile(
    r"(?i)^(next|lastevaluated|hasmore)|(continuation|pagination|page)token$|marker$|truncated$|^position$"
)
TROUBLE = re.compile(r"(?i)errors?$|^failures$|^unprocessed|^delet(ed|ion)(date|at|time)$")
IDENTIFIER = re.compile(r"(?i:^(id|arn|name|uuid|url|family))$|(Id|ID|Arn|ARN|Name|Identifier|Url)$")
_STATUS = re.compile(r"(?i)(status|state|statuscode)$")
_PASSING = re.compile(r"(?i)(?<!runn)ing\b|ing[_-]|progress|fail|error|delet|terminat|inactive|inaccessible|down")
_USUAL_STATES = ("available", "creating", "deleting", "failed", "ACTIVE", "CREATING", "DELETING", "FAILED", "INACTIVE")
_SMALLEST_OBJECT = 3  # members: a tag is no object
_LARGEST_WRAPPER = 6  # members, as of an EC2 reservation or a CloudFront list


def element(shape):
    return shape.member if shape.type_name == "list" else shape


def is_structure(shape):
    return shape.type_name == "structure" and not shape.is_document_type


def _is_object(shape):
    return is_structure(shape) and len(shape.members) >= _SMALLEST_OBJECT


@cache
def places(output):
    """Each path in a reply at which an object stands, with its shape. The empty path is the reply itself."""
    members = {
        name: shape for name, shape in output.members.items() if not (PAGING.search(name) or TROUBLE.search(name))
    }
    found = {}
    for name, shape in members.items():
        if _is_object(outer := element(shape)):
            lists = {key: each.member for key, each in outer.members.items() if each.type_name == "list"}
            inner = {key: each for key, each in lists.items() if _is_object(each) and len(each.members) >= 5}
            is_named = any(key.lower().endswith(("arn", "name")) for key in outer.members)
            if inner and len(outer.members) <= _LARGEST_WRAPPER and not is_named:
                found |= {(name, key): each for key, each in inner.items()}
            else:
                found[name,] = outer
    return found if found and len(members) == 1 else {(): output, **found}


def at(value, path):
    """The objects at a path, through any lists."""
    if isinstance(value, list):
        return [each for item in value for each in at(item, path)]
    if not isinstance(value, dict):
        return []
    return at(value.get(path[0]), path[1:]) if path else [value]


@cache
def is_alike(first, second):
    """Some services give a create's reply a shape of its own, with the members of the listed item."""
    shared = first.members.keys() & second.members.keys()
    return first.name == second.name or (len(shared) >= 5 and first.members.keys() == second.members.keys())


def stem(name):
    """What a shape's name has left when words such as `Describe` and `Summary` are gone."""
    noise = r"^(Get|Describe)|(Description|Details?|Summary|Metadata|Configuration|Info|Response|Result|Output|Type)+$"
    return re.sub(noise, "", name).lower()


@cache
def status_path(shape):
    """Where an object's own state is, or nothing."""
    for name in sorted(shape.members, key=len):
        start = _STATUS.sub("", name).lower()
        is_own = _STATUS.search(name) and (start in ("", "lifecycle", "last") or start in stem(shape.name))
        member = shape.members[name]
        if is_own and member.type_name == "string":
            return (name,)
        if is_own and is_structure(member):
            for inner, each in member.members.items():
                if each.type_name == "string" and inner.lower() in ("name", "code", "state", "status", "value"):
                    return name, inner
    return ()


def states(shape):
    """Those that the model lists, or else words that such services use."""
    for name in (path := status_path(shape)):
        shape = shape.members[name]
    return (shape.enum or _USUAL_STATES) if path else ()


def state_of(shape, value):
    for name in (path := status_path(shape)):
        value = value.get(name) if isinstance(value, dict) else None
    return value if path else None


def is_passing(state):
    """Whether the word says that an object is coming, going or failed."""
    return bool(state and _PASSING.search(state))


def structures(shape, value):
    """Each structure in a value, with its shape."""
    if is_structure(shape):
        yield shape, value
        for name, each in value.items():
            yield from structures(shape.members[name], each)
    elif shape.type_name == "list":
        for each in value:
            yield from structures(shape.member, each)
    elif shape.type_name == "map":
        for each in value.values():
            yield from structures(shape.value, each)
