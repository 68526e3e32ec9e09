"""Where a resource's block takes tags."""

from __future__ import annotations

from collections.abc import Mapping

_GROUP_TAGS = """dynamic "tag" {{
for_each = concat(
[for item in {written} : item if !contains(keys({marks}), item.key)],
[for name, text in {marks} : {{ key = name, value = text, propagate_at_launch = false }}],
)
content {{
key = tag.value.key
value = tag.value.value
propagate_at_launch = tag.value.propagate_at_launch
}}
}}"""


def with_marks(type: str, written: Mapping[str, str], marks: str) -> str:
    if type == "aws_autoscaling_group":
        return _GROUP_TAGS.format(written=written.get("tag", "[]"), marks=marks)
    tags = f"(\n{written.get('tags', 'null')}\n)"
    # An index, since a condition would make the two types one, and turn null into an empty mapping.
    return f"tags = [{tags}, merge({tags}, {marks})][min(1, length({marks}))]"
