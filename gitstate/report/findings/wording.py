"""Turns a finding into a diagnostic. Each topic's file registers its own."""

from __future__ import annotations

from functools import singledispatch
from importlib import import_module

from gitstate.changes.model import Subject
from gitstate.diagnostics import Diagnostic, Finding, Location
from gitstate.safety.findings.about import AboutChange, AboutResource
from gitstate.values.keys import key_text


def in_words(finding: Finding) -> Diagnostic:
    """By the file here that is named as the finding's own is. Most runs have no finding, and import none of them."""
    import_module(f"{__package__}.{type(finding).__module__.rpartition('.')[2]}")
    return words(finding)


@singledispatch
def words(finding: Finding) -> Diagnostic:
    raise NotImplementedError(type(finding).__name__)


def said(finding: Finding, message: str, remedy: str = "", location: Location | None = None) -> Diagnostic:
    if isinstance(finding, AboutChange | AboutResource):
        message, location = f"{finding.address}: {message}", _subject(finding).origin.location
    return Diagnostic(finding.severity, finding.code, message, remedy, location, finding.address)


def _subject(finding: AboutChange | AboutResource) -> Subject:
    return finding.change.subject if isinstance(finding, AboutChange) else finding.subject


def object_of(subject: Subject) -> str:
    return f"{subject.type} {key_text(subject.key)}".rstrip()
