"""A first gitstate.yaml, pinned to the scope that the user's credentials lead to."""

from __future__ import annotations

import json
import re
import textwrap
from pathlib import Path

from gitstate.config import CONFIG_NAME, conform, installed_providers
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.project.headers import checked_name
from gitstate.sdk import ProviderError, Runtime, Values


def write_starter(
    folder: Path, project: str | None, provider: str | None, settings: Values, environment: str | None, runtime: Runtime
) -> Path:
    path = folder / CONFIG_NAME
    if path.exists():
        raise Failure(error("exists", f"{path} is already there, and is left as it is."))
    lines = header_lines(project or name_from(folder.resolve().name), environment)
    lines += _provider_lines(provider, settings, runtime)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return path


def name_from(folder: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", folder.lower()).strip("_-") or "main"


def header_lines(project: str, environment: str | None) -> list[str]:
    lines = ["version: 1", f"project: {json.dumps(checked_name(project, 'a project'))}"]
    if environment:
        lines += ["environments:", f"  {checked_name(environment, 'an environment')}: {{}}"]
    return lines


def _provider_lines(provider_name: str | None, given: Values, runtime: Runtime) -> list[str]:
    providers = installed_providers()
    name = provider_name or min(providers)
    if name not in providers:
        raise Failure(error("unknown_provider", f"No provider `{name}` is installed.", did_you_mean(name, providers)))
    provider, settings = providers[name], {}
    for setting, value in given.items():
        if setting not in provider.settings:
            message = f"The provider {name} has no setting `{setting}`."
            raise Failure(error("unknown_field", message, did_you_mean(setting, provider.settings)))
        settings[setting], faults = conform(provider.settings[setting], value)
        if faults:
            raise Failure(error("invalid_value", f"--set {setting}: {faults[0]}"))
    try:
        attributes = provider.connect(settings, runtime).attributes
    except ProviderError as problem:
        remedy = f"{problem.remedy} Here, settings are given as --set NAME=VALUE.".strip()
        raise Failure(error("connection", f"Provider {name}: {problem}", remedy)) from None
    settings |= {pin: value for pin, value in attributes.items() if pin in provider.settings}
    example = provider.types[0].example
    return [
        "providers:",
        f"  {name}:",
        *(f"    {setting}: {json.dumps(value)}" for setting, value in settings.items()),
        "",
        "# `gitstate types` lists what can be declared.",
        "resources:",
        textwrap.indent(textwrap.dedent(example).strip(), "#  "),
    ]
