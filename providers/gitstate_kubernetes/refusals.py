"""What the API server's answer to a failed call means, and how much of it may be shown."""

from __future__ import annotations

import json
import re
from typing import Any

from gitstate.sdk import NotYet, ProviderError, Uncertain
from gitstate_kubernetes.names import at, each_at

_LONGEST = 800
_MISSHAPEN = re.compile(r"failed to create typed patch object|strict decoding error|cannot be handled as")
_IMMUTABLE = re.compile(
    r"\bimmutable\b|may not change once set|cannot change roleRef|may not be changed in an update"
    r"|updates to \w+ (?:spec for fields other than .* )?are forbidden|pod updates may not change fields"
)
# An answer about a Secret may quote it in any encoding, so only these phrases are repeated.
_HARMLESS = re.compile(
    r'User "[^"]*" cannot \w+ resource "secrets".*|namespaces "[\w.-]+" not found|admission webhook "[\w.-]+" denied'
    r'|failed calling webhook "[\w.-]+"|ValidatingAdmissionPolicy \'[\w.-]+\'|exceeded quota: [\w.-]+'
    r'|\.[\w.]+: field not declared in schema|unknown field "[\w.]+"|illegal base64 data|is being terminated'
)
_REMEDIES = {
    401: "Log in to the cluster again, or renew the token.",
    403: "If it is about permissions, grant them. A plan needs `get`, `patch` and `create`, for its dry runs.",
}


class Refusal(ProviderError):
    """`status` is 0 when no answer came."""

    def __init__(self, call: str, status: int, body: Any, *, secret: bool = False, remedy: str = "") -> None:
        try:
            answer = json.loads(body)
        except (ValueError, TypeError):
            answer = {"message": body.decode(errors="replace") if isinstance(body, bytes) else body}
        self.status = status
        self.reason = str(at(answer, "reason", ""))
        self.text = str(at(answer, "message", ""))
        self.about = at(answer, "details.name")
        self.causes = [(c.get("field", ""), c.get("message", "")) for c in each_at(answer, "details.causes")]
        if status == 422 and self.causes:
            shown = "; ".join(f"{field}: {_brief(message, secret)}" for field, message in self.causes)
        elif secret and status:
            shown = "; ".join(_HARMLESS.findall(self.text)) or f"{self.reason or status} (the rest may hold its values)"
        else:
            shown = " ".join(re.sub(r"^failed to create typed patch object \(.*?\): ", "", self.text).split())
        default = "Correct the object's declaration." if self.is_invalid else _REMEDIES.get(status, "")
        super().__init__(f"{call}: {_shortened(shown) or status}", remedy or default)

    @property
    def is_misshapen(self) -> bool:
        """A field is unknown or of the wrong type. Server-side apply reports that as its own fault, with 500."""
        return bool(_MISSHAPEN.search(self.text))

    @property
    def is_invalid(self) -> bool:
        return self.status in (400, 422) or self.is_misshapen

    @property
    def is_passing(self) -> bool:
        return self.status in (0, 429) or (self.status >= 500 and not self.is_misshapen)

    @property
    def immutable(self) -> list[str]:
        """The fields that it says can't change. An admission policy's denial names none, so it replaces nothing."""
        causes = self.causes if self.status == 422 else ()
        return [field for field, message in causes if _IMMUTABLE.search(message) and field]

    def of_write(self, is_custom: bool = False) -> ProviderError:
        """A definition, a namespace or a service account takes a moment to reach all parts of the server."""
        if self.status in (404, 409, 429, 503) or "failed calling webhook" in self.text:
            return NotYet(str(self), self.remedy, patience=2)
        if (self.status == 403 and "not found" in self.text) or (is_custom and self.is_misshapen):
            return NotYet(str(self), self.remedy)
        return Uncertain(str(self), self.remedy) if self.is_passing else self


def _brief(message: str, secret: bool) -> str:
    return message.partition(":")[0] if secret else message


def _shortened(text: str) -> str:
    """Without a long quoted value. Cutting one short would leave part of a secret, which nothing then recognises."""
    return text if len(text) <= _LONGEST else re.sub(r"(?s)(?<=: )[\[{].{200,}[\]}](?=: )", "(...)", text)
