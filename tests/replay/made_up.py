"""Values made from botocore's shapes. They agree on names and ids, so that a listing leads to a description."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from gitstate_aws.tags import OWNER
from tests.replay import shapes

ACCOUNT, REGION = "123456789012", "us-east-1"
WORD = "7310"  # also a number, JSON and base64, which is what some members hold as text
MOMENT = datetime(2024, 1, 2, tzinfo=UTC)

_POLICY = f'{{"Statement": [{{"Sid": "{WORD}", "Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}}]}}'
_BY_NAME = {
    r"(account|owner|registry|catalog)(id)?$": ACCOUNT,
    r"(region|regionname|locationconstraint)$": REGION,
    r"ipv6.*(cidr|block)|cidr.*ipv6": f"2001:db8:{WORD}::/56",
    r"cidr(block|ip|ipv4)?s?$": "10.73.10.0/24",
    r"(date|time)$": "2024-01-02T00:00:00Z",
    r"protocol$": "tcp",
    r"(ip|ipaddress)$": "10.73.10.4",
    r"(policy|document|policytext)$": _POLICY,
    r"(json|pattern|definition)$": f'{{"{WORD}": ["{WORD}"]}}',
    r"ur[li]s?$": f"https://example.invalid/{ACCOUNT}/{WORD}",
}
_SETTLED = re.compile(r"(?i)available|active|enabled|running|issued|ready|associated|attached|successful|succeeded")
_SCALARS = {"integer": 1, "long": 1, "float": 1.0, "double": 1.0, "timestamp": MOMENT, "blob": WORD.encode()}
_NOTHING = {"boolean": bool, "list": list}
_EXCLUDED = {  # by another member, though the model doesn't say so
    ("SecurityGroupRule", name) for name in ("CidrIpv6", "PrefixListId", "ReferencedGroupInfo")
}
CHOICES = range(4)
_DEEPEST_NAME = 3  # further down, a `Name` is some part's and not the object's


def is_made_up(value):
    return any(sign in repr(value) for sign in (WORD, "10.73.10.", "2024-01-02T"))


@cache
def plain(name):
    """One spelling for `TableNames`, `table_name` and `table-name`."""
    return re.sub(r"s$|list$", "", re.sub(r"ies$", "y", re.sub(r"[^a-z0-9]", "", name.lower())))


def names_in(shape, value):
    """The text that may name an object, under each name that another shape might give it."""
    own, names = shapes.stem(shape.name), {}
    for name, each in value.items():
        if isinstance(each, str) and each:
            names[plain(name)] = each
            if kind := re.fullmatch(r"(.*?)(id|arn|name|identifier)", plain(name)):
                if not kind[1]:
                    names.setdefault(own + kind[2], each)
                elif kind[1] in own:
                    names.setdefault(kind[2].replace("identifier", "name"), each)
    for name, each in value.items():
        if isinstance(each, dict) and shapes.is_structure(shape.members[name]):
            names = names_in(shape.members[name], each) | names
    return names


def names_asked(parameters):
    named = dict(parameters)
    for each in parameters.get("Filters") or ():
        if isinstance(each, dict) and isinstance(each.get("Name"), str):
            named[each["Name"].rpartition(".")[2]] = each.get("Values")
    first = {name: each[0] if isinstance(each, list | tuple) and each else each for name, each in named.items()}
    return {plain(name): each for name, each in first.items() if isinstance(each, str) and not re.search("[*?]", each)}


@cache
def text(service, name, pattern=None):
    name = name.lower()
    if re.search(r"arn(s|list)?$", name):
        noun = re.sub(r"arn(s|list)?$", "", name) or service
        ends = (f"{noun}/{WORD}", f"{noun}:{WORD}", WORD)
        arns = [f"arn:aws:{service}:{REGION}:{ACCOUNT}:{end}" for end in ends]
        with suppress(re.error):  # the models' patterns are Java's
            return next((arn for arn in arns if re.fullmatch(pattern or ".*", arn)), arns[0])
        return arns[0]
    return next((value for ending, value in _BY_NAME.items() if re.search(ending, name)), WORD)


class _Attributes(dict):
    """A map whose keys the model doesn't list. It has whichever one is insisted on."""

    def __init__(self, make):
        super().__init__({WORD: make(WORD)})
        self._make = make

    def __missing__(self, name):
        return self._make(name)


@dataclass(frozen=True)
class Style:
    choice: int = 0  # from each enum
    troubled: bool = False  # flags are on, and the members that tell of errors are there too
    without: frozenset = frozenset()  # (the name of a shape, a member)


USUAL = Style()


class Maker:
    def __init__(self, service, names=None, style=USUAL):
        self.service, self.names, self.style = service, names or {}, style

    def full(self, shape, name="", within=()):
        """With every member, and one item in each list. Nothing says that there is another page."""
        kind = shape.type_name
        if kind == "string":
            return self._text(shape, name, len(within))
        if kind == "list":
            return [] if shape.member.name in within else self._list(shape, name, within)
        if kind == "map":
            return {} if shape.value.name in within else self._map(shape, within)
        if kind != "structure":
            least = shape.metadata.get("min", 1) if kind in ("integer", "long") else 1
            return self.style.troubled if kind == "boolean" else least if least > 1 else _SCALARS[kind]
        members = list(shape.members.items())[: 1 if shape.is_tagged_union else None]
        within = (*within, shape.name)
        value = {}
        for key, each in members:
            is_paging = len(within) <= 2 and shapes.PAGING.search(key)
            if is_paging or each.name in within or (shapes.TROUBLE.search(key) and not self.style.troubled):
                value |= {key: _NOTHING[each.type_name]()} if each.type_name in _NOTHING else {}
            elif (shape.name, key) not in self.style.without and (shape.name, key) not in _EXCLUDED:
                value[key] = self.full(each, key, within)
        return value

    def bare(self, shape, state):
        """An object with only its state, what identifies it and what the model requires."""
        value = self._least(shape, identified=True)
        *outer, last = shapes.status_path(shape)
        inner = value.setdefault(outer[0], self._least(shape.members[outer[0]])) if outer else value
        inner[last] = state
        return value

    def _least(self, shape, name="", identified=False):
        if not shapes.is_structure(shape) or shape.is_tagged_union:
            return self.full(shape, name)
        return {
            key: self._least(each, key)
            for key, each in shape.members.items()
            if key in shape.required_members
            or (identified and each.type_name == "string" and shapes.IDENTIFIER.search(key))
        }

    def _list(self, shape, name, within):
        item = self.full(shape.member, name, within)
        is_tags = plain(name).startswith("tag") and item == {"Key": WORD, "Value": WORD}
        return [item, {"Key": OWNER, "Value": f"{WORD}/default"}] if is_tags else [item]  # some scans go by the mark

    def _map(self, shape, within):
        if shape.key.enum:
            return {key: self.full(shape.value, key, within) for key in shape.key.enum}
        return _Attributes(lambda key: self.full(shape.value, key, within))

    def _text(self, shape, name, depth):
        if shape.enum:
            return next(filter(_SETTLED.fullmatch, shape.enum), shape.enum[self.style.choice % len(shape.enum)])
        if depth <= _DEEPEST_NAME and plain(name) in self.names:
            return self.names[plain(name)]
        if shape.name == "policyDocumentType":
            return _POLICY
        return text(self.service, name, shape.metadata.get("pattern"))
