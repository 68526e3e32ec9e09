"""What must not be committed: secrets of the environment, private keys, and Kubernetes Secrets."""

import base64
import hashlib
import json

import pytest

from tests.render.configs import config, printing, problems, python, refusal, render, statuses, text

VALUE = 'tr0ub4dor/"é&3 horse'
BODY = base64.encodebytes(hashlib.sha512(b"a").digest() * 3).decode()
KEY = f"-----BEGIN EC PRIVATE KEY-----\n{BODY}-----END EC PRIVATE KEY-----\n"
FORMS = [
    "value",
    "json.dumps({'url': f'db://app:{value}@host'})",
    "json.dumps(json.dumps([value]))",
    "urllib.parse.quote(value, safe='')",
    "value.encode().hex()",
    "base64.encodebytes(('x' * 50 + value).encode()).decode()",
    "base64.b64encode(b'{auth: %s}' % base64.b64encode(f'u:{value}'.encode())).decode()",
]


def showing(form, source):
    return python(f"import base64, json, os, sys, urllib.parse; value = {source}; print({form})")


def secret(name):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"a.yaml": "route: {}"}}


@pytest.mark.parametrize(
    ("name", "value", "form"),
    [
        *(("GITSTATE_SECRET_DB", VALUE, form) for form in FORMS),
        ("GITSTATE_SECRET_DB", "hunter2", "f'DB_{value}'"),
        ("GITSTATE_SECRET_DB", "hunter2\n", "base64.b64encode(value.encode()).decode()"),
        ("GITSTATE_SECRET_DB", BODY, "value.replace('\\n', '\\n  ')"),
        *((name, VALUE, "value") for name in ("AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "GITHUB_TOKEN")),
    ],
)
def test_a_secret_of_the_environment_is_neither_written_nor_shown(project, monkeypatch, name, value, form):
    monkeypatch.setenv(name, value)
    result = refusal(project, {"out": showing(form, f"os.environ[{name!r}]") | {"commit_secrets": "*"}})
    assert result.codes() == ["output_holds_secret"] and name in result.stdout
    assert value[:7] not in result.stdout + result.stderr


def test_a_program_may_use_a_secret_and_a_short_one_may_be_an_ordinary_word(project, monkeypatch):
    for name, value in {"API": VALUE, "DB": "postgres", "PIN": "1234", "ON": "1"}.items():
        monkeypatch.setenv(f"GITSTATE_SECRET_{name}", value)
    recipe = python("import os; os.environ['GITSTATE_SECRET_API']; print(open('in').read(), 617 * 20, 1)", inputs="in")
    project.write({"gitstate.yaml": config({"out": recipe}), "in": "engine: postgres"})
    assert statuses(render(project)) == {"out": "written"}


def test_a_failing_programs_words_are_cleaned(project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_DB", VALUE)
    recipe = python("import os; raise SystemExit('denied: ' + os.environ['GITSTATE_SECRET_DB'] + open('k').read())")
    result = refusal(project, {"out": recipe}, {"k": KEY})
    assert "denied: (sensitive)" in result.stdout and VALUE[:7] not in result.stdout and BODY[:9] not in result.stdout


@pytest.mark.parametrize("form", [FORMS[0], FORMS[1], FORMS[5]])
def test_a_private_key_must_come_from_the_inputs(project, form):
    recipe = showing(form, "open('key.pem').read()")
    result = refusal(project, {"out": recipe}, {".gitignore": "*.pem", "key.pem": KEY})
    assert result.codes() == ["output_holds_secret"] and BODY[:9] not in result.stdout + result.stderr
    project.write({"gitstate.yaml": config({"out": recipe | {"inputs": "key.pem"}}), ".gitignore": None})
    assert statuses(render(project)) == {"out": "written"}


def test_a_recipe_names_the_secrets_that_may_be_committed(project):
    recipe = printing("\n---\n".join(json.dumps(secret(name)) for name in ("alerts", "db")))
    (problem,) = refusal(project, {"out": recipe | {"commit_secrets": "db"}}).document["diagnostics"]
    assert "the Secret alerts (a.yaml), whose" in problem["message"]
    assert problem["remedy"].endswith('\n  commit_secrets: ["db", "alerts"]')
    project.write({"gitstate.yaml": config({"out": recipe | {"commit_secrets": ["db", "alerts"]}})})
    render(project)
    assert "route: {}" in text(project, "out")
    project.write({"gitstate.yaml": config({"out": recipe})})
    assert problems(project) == ["target_stale"]


@pytest.mark.parametrize(
    ("allowed", "codes"), [([], ["output_holds_secret", "output_differs"]), (["db"], ["output_differs"])]
)
def test_a_generated_secret_can_not_be_allowed(project, allowed, codes):
    code = f"import uuid; print({json.dumps(secret('db'))!r}.replace('route', uuid.uuid4().hex))"
    result = refusal(project, {"out": python(code, commit_secrets=allowed)})
    assert result.codes() == codes and "commit_secrets" not in result.stdout
