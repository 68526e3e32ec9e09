"""Valid HCL that tree-sitter-hcl misreads or rejects, spelled another way that has the same shape.

Only the parser sees these spellings. Each is as long as what it stands for, so every name and text is still taken
from the file itself, and it does no harm to respell the inside of a string or a comment.
"""

from __future__ import annotations

import codecs
import re
import string
from collections.abc import Iterator

# The scanner stops at a zero byte, and compares a heredoc's marker as ASCII. Comments need not even be UTF-8.
_ODD_BYTES = bytes([0, *range(128, 256)])
_AS_LETTERS = bytes.maketrans(_ODD_BYTES, (string.ascii_uppercase.encode() * 5)[: len(_ODD_BYTES)])

_COMMENT = rb"(?:#|//)[^\n]{0,200}+\n|/\*(?s:.{0,200}?)\*/"
_GAP = rb"(?:\s++|%b){0,20}+" % _COMMENT  # bounded, to keep a search linear
_AFTER_AN_OPERATOR = rb"(?<=[-+*/%>=!&|?:])(?<!<-)[ \t]*+(?!(?:if|in)\s)"

# In each, the group is filled with the byte beside it.
_MISREAD = [
    (re.compile(rb"\n[ \t]*+([\w-]++)[ \t]*+[$%]++\{"), b"."),  # `EOT${a}` in a heredoc would lose its `$`
    (re.compile(rb"(\$(?<!\$\$)\$\$++)\{"), b"."),  # `$$${` is text
    (re.compile(rb"(%(?<!%%)%%++)\{"), b"."),
]
_REJECTED = [
    (re.compile(rb"\b\d++\.?([eE])[-+]?\d++\b"), b"0"),  # `1e3`
    (re.compile(rb"\[%b(\*)%b\]" % (_GAP, _GAP)), b"0"),  # `a[ * ]`
    (re.compile(rb"\.%b(\*)(?!/[^/])" % _GAP), b"0"),  # `a. *`, but not the end of a comment
    (re.compile(rb"(::)"), b"|"),  # `provider :: a :: b()` is still a call of `b`
]
# The grammar doesn't know that a line ends a mapping's entry, and reads on into the next key.
_RUN_ON = [
    (re.compile(rb"\n[ \t]*+(?:%b)?[ \t]*+(-)[^\s=:]{1,200}+[ \t]*+[=:](?![=>])" % _COMMENT), b"!"),  # the key `-1`
    # `a = b`, with `(c) = d` on the next line, is no call of `b`
    (re.compile(rb"%b(\w[\w-]{0,200}+)(?=[ \t\r]*+[\n#/])(?=%b\()" % (_AFTER_AN_OPERATOR, _GAP)), b"0"),
]


def spellings(source: bytes) -> Iterator[bytes]:
    """To be tried in turn."""
    text = source.translate(_AS_LETTERS) + b"\n"
    if source.startswith(codecs.BOM_UTF8):
        text = b"   " + text[3:]
    for rules in (_MISREAD, _REJECTED, _RUN_ON):
        respelled = bytearray(text)
        for pattern, filler in rules:
            for start, end in (found.span(1) for found in pattern.finditer(text)):
                respelled[start:end] = filler * (end - start)
        if rules is _MISREAD or respelled != text:
            yield (text := bytes(respelled))
