"""The TXT record that says whose a record is, in a zone that is another's."""

from __future__ import annotations

import hashlib
import re

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.resources.edge import dns
from gitstate_aws.tags import Tags

_NAME = re.compile(r"_gitstate-[a-z]+-[0-9a-f]{16}\.")
_LONGEST_NAME = 253
_TTL = 300


def name_for(item: Values) -> str:
    """Just below the record's own name, where it can meet no CNAME and shadows no wildcard. One for each set."""
    name = dns.name(item["Name"])
    digest = hashlib.sha256("/".join([name, item["Type"], item.get("SetIdentifier", "")]).encode()).hexdigest()
    label, below = f"_gitstate-{item['Type'].lower()}-{digest[:16]}", name.removeprefix("*.")
    while len(label) + 1 + len(below) > _LONGEST_NAME:
        below = below.partition(".")[2]
    return f"{label}.{below}"


def is_mark(item: Reply) -> bool:
    return item["Type"] == "TXT" and bool(_NAME.match(dns.name(item["Name"])))


def written(item: Reply, marks: Tags) -> Reply:
    values = [{"Value": dns.quoted(f"{name}={value}")} for name, value in marks.items()]
    return {"Name": dns.api_name(name_for(item)), "Type": "TXT", "TTL": _TTL, "ResourceRecords": values}


def read(mark: Reply | None) -> dict[str, str]:
    texts = (dns.unquoted(each["Value"]) for each in (mark or {}).get("ResourceRecords", ()))
    return dict(text.partition("=")[::2] for text in texts)
