"""Names and text as config writes them, and as Route 53 does."""

from __future__ import annotations

import ipaddress
import re

_LONGEST_STRING = 255  # bytes, in a TXT value
_ESCAPE = r"\\([0-3][0-7]{2})"
_STRING = re.compile(rb'"((?:\\.|[^"\\])*)"|(\S+)', re.DOTALL)


def name(value: str) -> str:
    """In lower case, with no final dot, and with an octal escape for each unusual character but `*`."""
    if not value.isascii():
        raise ValueError("write an international name in Punycode, such as xn--bcher-kva.example")

    def spell(match: re.Match[str]) -> str:
        character = chr(int(match[1], 8)) if match[1] else match[0]
        return character.lower() if re.fullmatch(r"[A-Za-z0-9_*-]", character) else f"\\{ord(character):03o}"

    return re.sub(rf"{_ESCAPE}|[^.]", spell, value.removesuffix("."))


def api_name(value: str) -> str:
    """As Route 53 stores and sorts it."""
    return name(value).replace("*", r"\052") + "."


def is_within(inner: str, zone: str) -> bool:
    return f".{name(inner)}".endswith(f".{name(zone)}")


def zone_id(value: str) -> str:
    return value.removeprefix("/hostedzone/")


def target(value: str) -> str:
    """The one spelling of a record's value that ends in a host name, or is an IPv6 address."""
    try:
        return str(ipaddress.IPv6Address(value))
    except ValueError:
        return " ".join(value.lower().split()).removesuffix(".")


def quoted(text: str) -> str:
    def spell(byte: int) -> str:
        if byte in b'"\\':
            return f"\\{chr(byte)}"
        return chr(byte) if 0x20 <= byte < 0x7F else f"\\{byte:03o}"

    data = text.encode()
    strings = [data[start : start + _LONGEST_STRING] for start in range(0, len(data) or 1, _LONGEST_STRING)]
    return " ".join(f'"{"".join(map(spell, string))}"' for string in strings)


def unquoted(value: str) -> str:
    data = b"".join(inside or bare for inside, bare in _STRING.findall(value.encode()))
    plain = re.sub(rf"{_ESCAPE}|\\(.)".encode(), lambda match: match[2] or bytes([int(match[1], 8)]), data)
    return plain.decode(errors="replace")
