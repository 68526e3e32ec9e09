"""What SQS and SNS share: settings as text in one mapping, and names that decide whether order is kept."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import UNKNOWN, Values
from gitstate_aws.declared.members import Member, member
from gitstate_aws.declared.shapes import Scalar, Shape
from gitstate_aws.resource import Problems


def attribute(name: str, form: Shape | Values, doc: str, **options: Any) -> Member:
    """`form` is a shape, or the schema of a scalar."""
    return member(f"Attributes.{name}", doc, shape=form if isinstance(form, Shape) else Scalar(form), **options)


def fifo_conflicts(name: Any, properties: Values, switch: str, *fifo_only: str) -> Problems:
    if name is None or name is UNKNOWN:
        return
    fifo = name.endswith(".fifo")
    if properties.get(switch) is (not fifo):
        yield switch, f"`{switch}` must be true exactly when the name ends in .fifo"
    for each in fifo_only:
        if not fifo and properties.get(each) not in (None, False, UNKNOWN):
            yield each, f"`{each}` needs a name that ends in .fifo"
