"""The calls for a type's tags. The model says which parameter has them, and in what form."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, ClassVar

from gitstate.sdk import Live, Values
from gitstate_aws.declared import fitting, paths
from gitstate_aws.declared.calling import Calling
from gitstate_aws.declared.calls import Call, Read, filled
from gitstate_aws.tags import Tags

_TAGS = re.compile(r"(?!Copy|Remove|Propagate).*[Tt]ag(s|List|Set)")
_NAMES = re.compile(r".*[Tt]ag(Keys|KeyList|sToRemove)|RemoveTags|(Resource)?[Tt]ag(s|List)|[Kk]eys")


class TagCalls:
    def __init__(
        self,
        add: Call | str,
        remove: Call | str,
        read: Read | str | None = None,
        /,
        *,
        at_create: Values | None = None,
        **target: Any,
    ) -> None:
        """With no `read`, the object's document has them. `target` goes to each call that is given by its name.

        A call whose parameter the model doesn't give away says `"{tags}"`, as `at_create` does for the create call.
        """
        self.add, self.remove = (Call(each, **target) if isinstance(each, str) else each for each in (add, remove))
        self.read = Read(read, **target) if isinstance(read, str) else read
        self.at_create = at_create

    def of(self, api: Calling, facts: Values, document: Values) -> dict[str, str]:
        pages = api.items(self.read, facts, unless=()) if self.read else [document]
        return {name: value for page in pages for name, value in tags_in(page).items()}

    def put(self, api: Calling, facts: Values, tags: Tags) -> None:
        _send(api, self.add, facts, dict(tags), _TAGS)

    def take_off(self, api: Calling, facts: Values, names: list[str]) -> None:
        _send(api, self.remove, facts, names, _NAMES)

    def with_create(self, model: fitting.Model, call: Call, tags: Tags) -> dict[str, Any]:
        """The part of the create call that has the tags. It is empty if the call takes none."""
        if self.at_create is not None:
            return dict(filled(self.at_create, {"tags": dict(tags)}))
        for within in ("", call.within):
            if name := tag_parameter(fitting.at(model, within)):
                return paths.put({}, f"{within}.{name}", dict(tags))
        return {}


class Tagged(Calling):
    """Also the base of a type that is written by hand, and has such calls."""

    tag_calls: ClassVar[TagCalls | None] = None

    def add_tags(self, live: Live, added: Tags) -> None:
        assert self.tag_calls
        self.tag_calls.put(self, self.facts(live), added)

    def remove_tags(self, live: Live, names: list[str]) -> None:
        assert self.tag_calls
        self.tag_calls.take_off(self, self.facts(live), names)

    def read_tags(self, live: Live) -> Tags:
        """The `fresh_tags` of a type whose delete and data need nothing else to be fresh."""
        assert self.tag_calls and self.tag_calls.read
        return self.tag_calls.of(self, self.facts(live), {})


def ec2_tags(noun: str) -> TagCalls:
    """`noun` is as in the type's ARNs."""
    specifications = [{"ResourceType": noun, "Tags": "{tags}"}]
    return TagCalls("CreateTags", "DeleteTags", at_create={"TagSpecifications": specifications}, Resources=["{id}"])


def tags_in(document: Values) -> dict[str, str]:
    return dict(
        paths.mapping(document.get(_first(_TAGS, (n for n, v in document.items() if isinstance(v, dict | list)))))
    )


def tag_parameter(model: fitting.Model, pattern: re.Pattern[str] = _TAGS) -> str:
    compound = ("list", "map", "structure")
    return _first(pattern, (name for name, each in fitting.members(model).items() if each.type_name in compound))


def _first(pattern: re.Pattern[str], names: Iterable[str]) -> str:
    """The shortest, since `Tags` may stand beside `VolumeTags`."""
    return min(filter(pattern.fullmatch, names), key=len, default="")


def _send(api: Calling, call: Call, facts: Values, value: Any, pattern: re.Pattern[str]) -> None:
    body = {} if "tags" in call.facts else {tag_parameter(api.model_of(call), pattern): value}
    api.send(call, {**facts, "tags": value}, body)
