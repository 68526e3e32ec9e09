"""Colour, and keeping users' text from acting on the terminal."""

from __future__ import annotations

import os
import re
import threading
import unicodedata
from typing import TextIO

import typer

_UNSAFE = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # controls, and what reorders or hides text
_printing = threading.Lock()  # runs of several projects share the streams


def safe(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSAFE else char for char in text)


def paint(text: str, colour: str | None = None, bold: bool = False) -> str:
    """One line or part of one. Everything that is printed as text goes through here."""
    return typer.style(safe(text), fg=colour, bold=bold or None) if colour or bold else safe(text)


def unpainted(line: str) -> str:
    return re.sub("\x1b\\[[0-9;]*m", "", line)


def emit(lines: list[str], stream: TextIO) -> None:
    colour = "NO_COLOR" not in os.environ and ("FORCE_COLOR" in os.environ or stream.isatty())
    if lines:
        with _printing:
            typer.echo("\n".join(lines), file=stream, color=colour)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
