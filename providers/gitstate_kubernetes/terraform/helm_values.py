"""Whether a release has the values that a `helm_release` gives. The provider itself never compares them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from gitstate.sdk import Values
from gitstate_kubernetes.documents import Malformed, documents_in

Path = tuple[str | int, ...]

_STEP = re.compile(r"\[(\d+)\]|((?:\\.|[^\\.\[=,])+)", re.DOTALL)
_PLAIN = r"(?:\\.|[^\\,])*"
_ASSIGNMENT = re.compile(rf"((?:\\.|[^\\=,])+)=(\{{(?:\\.|[^\\}}])*\}}|{_PLAIN})(?:,|\Z)", re.DOTALL)
_ITEM = re.compile(rf"({_PLAIN}),", re.DOTALL)
_WHOLE_NUMBER = re.compile(r"0|(?!0)[-+]?[0-9]{1,19}")
_CONSTANTS = {"true": True, "false": False, "null": None}


def differ(attributes: Values, config: Values) -> bool:
    """False where that can't be told."""
    try:
        declared = leaves_of(_merged(attributes))
    except (Malformed, ValueError):
        return False
    real = leaves_of(config)
    # An upgrade with no values keeps the old ones.
    keeps_others = attributes.get("reuse_values") or not (declared or attributes.get("reset_values"))
    if attributes.get("set_wo_revision"):
        return any(path not in real for path in declared)
    return not declared.items() <= real.items() if keeps_others else declared != real


def leaves_of(value: Any, path: Path = ()) -> dict[Path, Any]:
    """Without nulls. Helm stores each number as a float."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {each: leaf for step, item in items for each, leaf in leaves_of(item, (*path, step)).items()}
    is_large = isinstance(value, int) and abs(value) > 2**53
    return {} if value is None else {path: float(value) if is_large else value}


def _merged(attributes: Values) -> dict[Any, Any]:
    values: dict[Any, Any] = {}
    for text in attributes.get("values", ()):
        for document in documents_in(text.encode())[:1]:
            _merge(values, document.value or {})
    lists = [{**each, "value": f"{{{','.join(each['value'])}}}"} for each in attributes.get("set_list", ())]
    for each in (*attributes.get("set", ()), *lists, *attributes.get("set_sensitive", ())):
        text = f"{each['name']}={each.get('value', '')}"
        if each.get("type") == "literal":
            raise ValueError("the provider's versions read it differently")
        for path, value in _assignments(text, is_typed=each.get("type") != "string"):
            _put(values, path, value)
    return values


def _merge(values: dict[Any, Any], more: Any) -> None:
    if not isinstance(more, dict):
        raise ValueError("values must be a mapping")
    for name, value in more.items():
        if isinstance(value, dict) and isinstance(values.get(name), dict):
            _merge(values[name], value)
        else:
            values[name] = deepcopy(value)


def _assignments(text: str, is_typed: bool) -> Iterator[tuple[Path, Any]]:
    """As `helm --set` reads `a.b[0]=1,c={x,y}`."""

    def scalar(written: str) -> Any:
        plain = _unescaped(written)
        if is_typed and _WHOLE_NUMBER.fullmatch(plain) and abs(int(plain)) < 2**63:
            return int(plain)
        return _CONSTANTS.get(plain.lower(), plain) if is_typed else plain

    position = 0
    while position < len(text):
        if not (found := _ASSIGNMENT.match(text, position)):
            raise ValueError("it is no assignment")
        position, name, value = found.end(), found[1], found[2]
        path = tuple(int(index) if index else _unescaped(step) for index, step in _STEP.findall(name))
        yield path, list(map(scalar, _ITEM.findall(f"{value[1:-1]},"))) if value.startswith("{") else scalar(value)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def _put(values: Any, path: Path, value: Any) -> None:
    step, *rest = path
    fits = isinstance(values, list if isinstance(step, int) else dict)
    if not fits:
        raise ValueError("the path leads through another kind of value")
    if isinstance(step, int):
        values += [None] * (step + 1 - len(values))
    if not rest:
        values[step] = value
        return
    if (values[step] if isinstance(step, int) else values.get(step)) is None:
        values[step] = [] if isinstance(rest[0], int) else {}
    _put(values[step], tuple(rest), value)
