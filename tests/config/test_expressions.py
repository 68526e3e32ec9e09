"""Each filter and operator, once on a value that the commit gives and once on one that only a run does."""

import base64
import hashlib
import io
import json
import zipfile

import pytest

from gitstate.config import KEEP, Ref, conform, references, resolve
from gitstate.config.expressions.operations import FILTERS
from gitstate.diagnostics import Failure
from gitstate.sdk import UNKNOWN, Field
from tests.config.loading import HEADER, load_files, problems_of, typed

RESULTS = [
    ({"a": {"x": 1}, "b": 2}, "X | merge({'a': {'y': 1}}, {'c': 3})", {"a": {"y": 1}, "b": 2, "c": 3}),
    ({"a": 1, "b": 2}, "X | merge({'a': null})", {"b": 2}),
    ({"b": 1, "a": 2}, "X | keys", ["a", "b"]),
    ({"b": 1, "a": 2}, "X | values", [2, 1]),
    ({"b": 1, "a": 2}, "X | entries", [{"key": "a", "value": 2}, {"key": "b", "value": 1}]),
    (["a", 1], "X | map([item, 0]) | to_mapping", {"a": 0, "1": 0}),
    ([1], "X | concat([[2]], [3])", [1, [2], 3]),
    ([1, [2, [3, []]], {"a": [4]}], "X | flatten", [1, 2, 3, {"a": [4]}]),
    (["a", "", None, 0, False, []], "X | compact", ["a", 0, False, []]),
    ([2, 1, True, "1", 2, 1.0], "X | unique", [2, 1, True, "1"]),
    (["c", "a", "b", "c"], "X | difference(['a'])", ["c", "b", "c"]),
    (["b", "B", "a10", "a9"], "X | sort", ["B", "a10", "a9", "b"]),
    ([1, 2, 3], "[X | slice(1), X | slice(0, -1), 'abc' | slice(0, 2)]", [[2, 3], [1, 2], "ab"]),
    ([1, "a"], "[X | contains('a'), X | contains('1'), X | contains(true)]", [True, False, False]),
    ({"a": 1}, "[X | contains('a'), 'b' in X, 'b' not in X, 'ell' in 'hello']", [True, False, True, True]),
    ("héllo", "[X | length, [X] | length, {} | length]", [5, 1, 0]),
    (["a", 1, True], "X | join(', ')", "a, 1, true"),
    ("a,,b", "[X | split(','), '' | split(',')]", [["a", "", "b"], []]),
    ("a.b.c", "X | replace('.', '-')", "a-b-c"),
    ("é-12 f-3", r"X | regex_replace('(\\pL)-(\\d+)', '${2}0$1$$')", "120é$ 30f$"),
    ("ab", "X | regex_replace('x*', '-')", "-a-b-"),
    ("pr-12", "[X | matches('^pr-[0-9]+$'), X | matches('r-'), X | matches('^r')]", [True, True, False]),
    ("a" * 40 + "!", "X | matches('^(a+)+$')", False),
    (" Éa\n", "[X | lower, X | upper, X | trim]", [" éa\n", " ÉA\n", "Éa"]),
    ("pr-1", "[X | starts_with('pr-'), X | ends_with('pr-')]", [True, False]),
    (12, "[X | string, '1.5' | number, '7' | number]", ["12", 1.5, 7]),
    ({"b": [1, None], "a": "é", "c": None}, "X | to_json", '{"a":"é","b":[1,null],"c":null}'),
    ('{"a": [1.5, true]}', "X | from_json", {"a": [1.5, True]}),
    ("hello", "[X | base64, 'w6k=' | from_base64]", ["aGVsbG8=", "é"]),
    ("abc", "X | sha256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
    ("10.1.0.0/16", "[X | cidrsubnet(8, 2), X | cidrsubnet(4, 15)]", ["10.1.2.0/24", "10.1.240.0/20"]),
    ("2001:db8::/56", "X | cidrsubnet(8, 17)", "2001:db8:0:11::/64"),
    ([1, 2, 3], "X | select(item != 2) | map(item * 10)", [10, 30]),
    ([[1, 2], [3]], "X | map(item | map(item + 1))", [[2, 3], [4]]),
    (2, "[1, 2, 3] | select(item >= X)", [2, 3]),
    (7, "[X + 1, X - 9, X * 2, X // 2, X % 4, -X, 1 + X * 2]", [8, -2, 14, 3, 3, -7, 15]),
    (2, "[X < 2, X <= 2, X > 1, X == 2.0, X != null, [X] == [2]]", [False, True, True, True, True, True]),
    (True, "[X and false, X or false, not X, false or X, 1 if X else 2]", [False, True, False, True, 1]),
    (None, "X != null and X.a == 1", False),
    ({"a": [5, 6], "b-c": 1}, "[X.a[0], X.a[-1], X.a.1, X['b-c']]", [5, 6, 6, 1]),
    ({"items": 1, "keys": 2}, "X.items + X.keys", 3),
    (1.5, r"'a\t' ~ X ~ true ~ '\u00e9\\'", "a\t1.5trueé\\"),
    (3, "[range(X), range(1, X)]", [[0, 1, 2], [1, 2]]),
]
REFUSALS = [
    ("text", "X | keys", "wrong_type"),
    ("text", "X | map(item)", "wrong_type"),
    ("text", "X.upper", "wrong_type"),
    ("text", "X.__class__", "wrong_type"),
    ("text", "X + 1", "wrong_type"),
    ("text", "X * 3", "wrong_type"),
    ("text", "X == 1", "wrong_type"),
    ("text", "1 if X else 2", "wrong_type"),
    ("text", "true and X", "wrong_type"),
    (["text"], "X | select(item)", "wrong_type"),
    (["text"], "'a' ~ X", "wrong_type"),
    (["text", 1], "X | sort", "wrong_type"),
    (None, "'a' ~ X", "null_in_text"),
    ({"text": 1}, "X.other", "unknown_key"),
    ("text", "{'a': 1}[X]", "unknown_key"),
    ([1], "X[1]", "unknown_key"),
    (0, "1 // X", "bad_value"),
    ("text", "X | number", "bad_value"),
    ("text", "X | from_json", "bad_value"),
    ('"\\ud800"', "X | from_json", "bad_value"),
    ("NaN", "X | from_json", "bad_value"),
    ('{"text": 1, "text": 2}', "X | from_json", "duplicate_key"),
    ("text!", "X | from_base64", "bad_value"),
    ("text", "X | split('')", "bad_value"),
    ("text", "X | cidrsubnet(8, 0)", "bad_value"),
    ("10.0.0.0/16", "X | cidrsubnet(17, 0)", "bad_value"),
    ("10.0.0.0/16", "X | cidrsubnet(1, 2)", "bad_value"),
    ("(text", "'a' | matches(X)", "bad_pattern"),
    ("text", "X | regex_replace('t', '$1')", "bad_pattern"),
]
MALFORMED = {
    "": "expression_syntax",
    "1 +": "expression_syntax",
    "1 2": "expression_syntax",
    "(1": "expression_syntax",
    "'open": "expression_syntax",
    "1e999": "expression_syntax",
    r"'\d'": "expression_syntax",
    "project.upper()": "expression_syntax",
    "4 / 2": "expression_syntax",
    "9 ** 9": "expression_syntax",
    "project is defined": "expression_syntax",
    "project[1:]": "expression_syntax",
    "(1, 2)": "expression_syntax",
    "1 if true": "expression_syntax",
    "1 < 2 < 3": "expression_syntax",
    "[1] | join": "expression_syntax",
    "[1] | join(d=',')": "expression_syntax",
    "project | attr('x')": "unknown_filter",
    "lipsum()": "unknown_function",
    "env.HOME": "unknown_name",
    "item": "unknown_name",
    "vars.typo | default(1)": "unknown_variable",
    "{'a': 1, 'a': 2}": "duplicate_key",
    "secrets | keys": "wrong_type",
}


def config(expressions):
    """Expression N is the output `oN`, on line N + 5."""
    lines = [f"  o{n}: {json.dumps('${{ ' + e + ' }}', ensure_ascii=False)}\n" for n, e in enumerate(expressions)]
    return {"gitstate.yaml": HEADER + "parameters: [p]\noutputs:\n" + "".join(lines)}


def outputs(project, expressions):
    found = load_files(project, config(expressions)).outputs
    return [found.get(f"o{n}") for n in range(len(expressions))]


def codes(project, expressions):
    found = {problem.location.line: problem.code for problem in problems_of(project, config(expressions))}
    return {expression: found.get(n + 5) for n, expression in enumerate(expressions)}


def written(rows):
    return [expression.replace("X", f"({json.dumps(value, ensure_ascii=False)})") for value, expression, _ in rows]


def from_a_secret(rows):
    return [expression.replace("X", "(secrets.S | from_json)") for _, expression, _ in rows]


def test_every_filter_has_a_result_here():
    assert [name for name in FILTERS if not any(f"| {name}" in expression for _, expression, _ in RESULTS)] == []


def test_results_at_load(project):
    for (_, expression, expected), result in zip(RESULTS, outputs(project, written(RESULTS)), strict=True):
        assert typed(result) == typed(expected), expression


def test_results_in_a_run_are_the_same(project):
    for (value, expression, expected), later in zip(RESULTS, outputs(project, from_a_secret(RESULTS)), strict=True):
        assert references(later) == {Ref("secret", "S")}
        assert typed(resolve(later, lambda ref, value=value: json.dumps(value))) == typed(expected), expression


def test_refusals_at_load(project):
    assert list(codes(project, written(REFUSALS)).values()) == [code for _, _, code in REFUSALS]


def test_refusals_in_a_run_have_a_place_and_no_secret(project):
    for n, later in enumerate(outputs(project, from_a_secret(REFUSALS))):
        value, expression, code = REFUSALS[n]
        with pytest.raises(Failure) as failure:
            resolve(later, lambda ref, value=value: json.dumps(value).replace("text", "hunter2"))
        (problem,) = failure.value.diagnostics
        assert (problem.code, problem.location.line) == (code, n + 5), expression
        assert "hunter2" not in repr(problem)
        assert failure.value.__context__ is None


def test_malformed_expressions(project):
    assert codes(project, list(MALFORMED)) == MALFORMED


def test_default_forgives_only_null_and_missing_entries(project):
    expressions = ["null", "{}.a.b", "[][0]", "''", "false", "0"]
    assert outputs(project, [f"{e} | default('d')" for e in expressions]) == ["d", "d", "d", "", False, 0]


def test_default_on_a_live_value_waits_for_the_run(project):
    text = (
        "resources: {q: {type: aws.sqs_queue, key: {name: q}}}\noutputs:\n  a: ${{ resources.q.tags.A | default('d') }}"
    )
    later = load_files(project, {"gitstate.yaml": HEADER + text}).outputs["a"]
    results = [resolve(later, lambda ref, tags=tags: tags) for tags in ({"A": "x"}, {}, None, UNKNOWN)]
    assert results == ["x", "d", "d", UNKNOWN]


def test_unknown_and_keep_spread_to_their_leaf_only(project):
    expression = "{'a': [1, secrets.S | upper], 'b': parameters.p ~ secrets.S, 'c': 1 if secrets.S == '' else null}"
    (later,) = outputs(project, [expression])
    assert resolve(later, lambda ref: UNKNOWN if ref.kind == "secret" else KEEP) == {
        "a": [1, UNKNOWN],
        "b": KEEP,
        "c": UNKNOWN,
    }
    assert resolve(later, lambda ref: "x") == {"a": [1, "X"], "b": "xx"}


def test_every_value_derived_from_a_secret_is_seen(project):
    (later,) = outputs(project, ["[secrets.S | split(':') | map(item | upper) | join('/'), parameters.p | upper]"])
    seen = []
    resolve(later, lambda ref: "ab:cd" if ref.kind == "secret" else "public", seen.append)
    assert {value for value in seen if isinstance(value, str)} == {"ab:cd", "ab", "cd", "AB", "CD", "AB/CD"}


def test_deferred_values_compare_by_structure(project):
    first, same, other = outputs(project, ["'a' ~ 'b' ~ secrets.S", "'a' ~ ('b' ~ secrets.S)", "'ab' ~ secrets.T"])
    assert first == same != other
    assert len({first, same, other}) == 2


def test_conform_coerces_skips_gaps_and_quotes_nothing():
    ports = Field({"type": "object", "additionalProperties": {"type": "integer", "maximum": 99}}, "")
    assert conform(ports, {"a": "80", "b": UNKNOWN, "c": KEEP}) == ({"a": 80, "b": UNKNOWN, "c": KEEP}, [])
    assert conform(ports, {"hunter2": "443"})[1] == ["at `*` must be at most 99"]

    def refuse(value):
        raise ValueError("expected a range")

    assert conform(Field({"type": "string"}, "", normalize=refuse), 7) == ("7", ["is not valid: expected a range"])


def test_a_file_as_base64_keeps_every_byte(project):
    data = b"\xef\xbb\xbf\r\n\x00\xff"
    (project.path / "logo.png").write_bytes(data)
    assert base64.b64decode(outputs(project, ["file_base64('logo.png')"])[0]) == data


def test_an_archive_has_fixed_bytes(project):
    project.write({"code/run.sh": "run\n", "code/lib/é.py": "pass\n"})
    (project.path / "code/run.sh").chmod(0o700)
    data = base64.b64decode(outputs(project, ["archive('code')"])[0])
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        listed = [(e.filename, e.external_attr >> 16, e.date_time[0], archive.read(e)) for e in archive.infolist()]
    assert listed == [("lib/é.py", 0o100644, 1980, b"pass\n"), ("run.sh", 0o100755, 1980, b"run\n")]
    assert hashlib.sha256(data).hexdigest() == "cec8af47217a893c469f61f883021ad3794a195435285b5e205ac175ded32594"
