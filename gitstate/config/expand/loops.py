"""`for_each`, on a resource, a module or a provider."""

from __future__ import annotations

import re
from functools import partial
from itertools import pairwise
from typing import Any

from gitstate.config.expressions.cells import Cell, Cells
from gitstate.config.expressions.evaluator import static
from gitstate.config.problems import Problem, unknown
from gitstate.config.values import View, as_text, describe

_ITEM = re.compile(r"[^\[\]\x00-\x1f\x7f-\x9f]{1,255}")


def items_of(value: Any) -> dict[str, Any]:
    """Each instance's name and value, sorted."""
    if isinstance(value := static(value, "`for_each`"), list):
        if not all(isinstance(item, str | int | float) for item in value):
            remedy = "Use a mapping, so that each instance has a name that does not depend on the order."
            raise Problem("invalid_value", "A list in `for_each` may hold only text.", remedy)
        texts = [as_text(item) for item in value]
        if len(value := {text: text for text in texts}) < len(texts):
            texts.sort()
            twice = next(text for text, following in pairwise(texts) if text == following)
            raise Problem("invalid_value", f"`for_each` has `{twice}` twice.", "Remove one, or add `| unique`.")
    if not isinstance(value, dict):
        message = f"`for_each` must be a mapping or a list, not {describe(value)}."
        raise Problem("invalid_value", message, "For no instances, give it `[]`.")
    for item in value:
        if not _ITEM.fullmatch(item):
            remedy = "Use 1 to 255 characters, with no square brackets and no control characters."
            raise Problem("invalid_name", f"{item[:80]!r} can't name an instance.", remedy)
    return {item: value[item] for item in sorted(value)}


def each_view(cells: Cells, loop: Cell, item: str | None) -> View:
    """`each`, for one of the items that a cell gives."""
    return View("each", partial(_each, cells, loop, item))


def _each(cells: Cells, loop: Cell, item: str | None, part: str) -> Any:
    if part not in ("key", "value"):
        raise unknown("unknown_key", f"`each` has no `{part}`.", part, ("key", "value"))
    items = cells.read(loop)
    return item if part == "key" else items[item]
