"""Where a resource's block takes annotations."""

from __future__ import annotations

from collections.abc import Mapping

from gitstate_kubernetes.terraform.table import is_namespaced

# Neither `try` nor `lookup` picks an entry here: with them, one unknown value makes all the others unknown.
_NOTHING = "{ name = null, namespace = null, labels = null, annotations = null }"
# The labels become an object, as they are in the rebuilt state. The provider would take a map for a change.
_MANIFEST = """manifest = merge({manifest}, {{ metadata = merge(
{{ for k, v in {manifest}.metadata : k => [v, merge({{}}, v)][v == null ? 0 : 1] if k == "labels" }},
{{ for k, v in {manifest}.metadata : k => v if k != "labels" }},
{{ annotations = merge({{}}, merge({nothing}, {manifest}.metadata).annotations, {marks}) }},
) }})"""


def with_marks(type: str, written: Mapping[str, str], marks: str) -> str:
    if type == "kubernetes_manifest":
        return _MANIFEST.format(manifest=f"(\n{written.get('manifest', 'null')}\n)", nothing=_NOTHING, marks=marks)
    metadata = f"merge({_NOTHING}, {written.get('metadata', '[]')}...)"
    kept = ("name", "labels", *(["namespace"] if is_namespaced(type) else []))
    lines = "".join(f"{name} = {metadata}.{name}\n" for name in kept)
    return f"metadata {{\n{lines}annotations = merge({metadata}.annotations, {marks})\n}}"
