"""Files as people save them, and files that must be refused, through `gitstate validate`."""

import pytest

from gitstate.config import limits
from tests.config.loading import HEADER, load_files, shown_tree

CLEAN = (
    HEADER
    + """\
resources:
  alerts:
    type: aws.sns_topic
    key: {name: alerts}
    properties:
      display_name: Café ${{ project }}
outputs:
  script: |
    one
    two
"""
)
QUEUE = HEADER + "resources:\n  orders:\n    type: aws.sqs_queue\n"


def refusal(project, files):
    project.commit_files(files if isinstance(files, dict) else {"gitstate.yaml": files})
    (problem,) = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    return problem


def output(expression):
    return f'{HEADER}outputs:\n  a: "${{{{ {expression} }}}}"\n'


def chain(length, first, step):
    """Variables of which each is `step`, with LAST standing for the one before."""
    lines = [f'  v{n}: "{step.replace("LAST", f"vars.v{n - 1}")}"\n' for n in range(1, length)]
    return f"{HEADER}variables:\n  v0: {first}\n{''.join(lines)}outputs:\n  a: ${{{{ vars.v{length - 1} }}}}\n"


SAVED = {
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 from PowerShell": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "blank lines": ("\n\n" + CLEAN.replace("resources:", "\n\n\nresources:  ") + "\n\n").encode(),
    "document markers": f"%YAML 1.1\n---\n{CLEAN}...\n".encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_clean_result(project, form):
    assert shown_tree(load_files(project, {"gitstate.yaml": SAVED[form]})) == {
        "resources": {"alerts": {"key": {"name": "alerts"}, "properties": {"display_name": "Café shop"}}},
        "outputs": {"script": "one\ntwo\n"},
    }


def test_json_escapes_an_emoji_in_two_halves_and_only_in_double_quotes(project):
    pair = r"\ud83d\ude00"
    outputs = f"""{{"é😀": "{pair}{pair}",\r\n a: "\\{pair[:6]}\\{pair[6:]}", b: '{pair}', c: {pair}, d: "é{pair}"}}"""
    tree = load_files(
        project, {"gitstate.yaml": f"{HEADER}variables: {{v: {outputs}}}\noutputs:\n  v: ${{{{ vars.v }}}}"}
    )
    assert shown_tree(tree)["outputs"]["v"] == {"é😀": "😀😀", "a": pair, "b": pair, "c": pair, "d": "é😀"}
    assert refusal(project, f'{HEADER}outputs: {{a: "{pair[:6]}"}}')["code"] == "yaml_syntax"


MALFORMED = {
    "tab": (QUEUE + "\tkey: {name: a}\n", "yaml_tab", 6, "tab"),
    "no-break space": (QUEUE + "    key:\xa0a\n    when: true\n", "yaml_syntax", 6, "no-break space"),
    "code fence": (f"```yaml\n{HEADER}```\n", "yaml_syntax", 1, "Markdown"),
    "conflict": (QUEUE + "<<<<<<< HEAD\n    a: 1\n=======\n    a: 2\n>>>>>>> topic\n", "merge_conflict", 6, "markers"),
    "second document": (QUEUE + "---\nresources: {}\n", "yaml_documents", 6, "second YAML document"),
    "duplicate key": (QUEUE + "  orders: {}\n", "duplicate_key", 6, "lines 4 and 6"),
    "expression in flow style": (QUEUE + "    key: {name: shop-${{ environment }}}\n", "yaml_syntax", 6, "Quote"),
    "colon in an expression": (QUEUE + "    key: ${{ {'name': 'a'} }}\n", "yaml_syntax", 6, "Quote"),
    "no dollar": (QUEUE + "    key: {{ project }}\n", "yaml_syntax", 6, "starts with `${{`"),
    "unclosed expression": (QUEUE + "    key:\n      name: ${{ project }\n", "expression_syntax", 7, "no closing"),
    "unclosed quote": (QUEUE + "    key: 'a\n", "yaml_syntax", 7, "starts on line 6"),
    "tag": (QUEUE + "    key: !!python/name:os.getcwd ''\n", "yaml_tag", 6, "not supported"),
    "unknown alias": (QUEUE + "    key: *key\n", "yaml_alias", 6, "names no anchor"),
    "alias inside its anchor": (QUEUE + "    key: &key [*key]\n", "yaml_alias", 6, "names no anchor"),
    "merge of text": (QUEUE + "    <<: text\n", "yaml_syntax", 6, "takes a mapping"),
    "Latin-1": (CLEAN.encode("latin-1"), "encoding", 8, "UTF-8"),
    "UTF-16 with no mark": (QUEUE.encode("utf-16-le"), "encoding", 1, "UTF-8"),
    "a list": ("- version: 1\n", "wrong_type", 1, "must be a mapping"),
    "no version": ("project: shop\n", "missing_field", 1, "version: 1"),
}


@pytest.mark.parametrize("form", MALFORMED)
def test_a_malformed_file_gets_its_cause_and_line(project, form):
    text, code, line, part = MALFORMED[form]
    problem = refusal(project, text)
    assert (problem["code"], problem["file"], problem["line"]) == (code, "gitstate.yaml", line)
    assert part in problem["message"] + problem["remedy"]


LAUGHS = "".join(f"  a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
NESTED_ALIASES = "".join(f"  a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99))
MODULE_LOOP = 'modules: {m: {source: SOURCE, for_each: "${{ range(100) }}"}}'
TWO_LOOPS = (
    HEADER
    + """\
variables:
  arns: ${{ resources.a | values | map(item.arn) | join(',') }}
resources:
  a: {type: aws.sqs_queue, for_each: "${{ range(720) }}", key: {name: "a${{ each.key }}"}}
  b: {type: aws.sqs_queue, for_each: "${{ range(720) }}", key: {name: "b${{ each.key }}"}, LINK}
"""
)
TOO_MUCH = {
    "depends_on": (TWO_LOOPS.replace("LINK", "depends_on: [a]"), "dependencies"),
    "references": (TWO_LOOPS.replace("LINK", "properties: {policy: '${{ vars.arns }}'}"), "dependencies"),
    "module loops": (
        {
            "gitstate.yaml": HEADER + MODULE_LOOP.replace("SOURCE", "./outer"),
            "outer/module.yaml": MODULE_LOOP.replace("SOURCE", "../inner"),
            "inner/module.yaml": "variables: {}",
        },
        "instances of modules",
    ),
    "file size": (HEADER + "#" * limits.FILE_BYTES, "4,000,000"),
    "nesting": (f"{HEADER}variables:\n  a: {'[' * 60}{']' * 60}", "nesting of this file"),
    "nesting with no end": (f"{HEADER}variables:\n  a: {'[' * 500_000}", "nesting of this file"),
    "nesting by aliases": (f"{HEADER}variables:\n  a0: &a0 [1]\n{NESTED_ALIASES}", "nesting of this file"),
    "alias expansion": (f"{HEADER}variables:\n  a0: &a0 [1]\n{LAUGHS}", "aliases expanded"),
    "instances": (QUEUE + "    for_each: ${{ range(20001) }}\n", "resources and modules"),
    "doubled text": (chain(60, "ab", "${{ LAST }}${{ LAST }}"), "bytes of text"),
    "doubled list": (chain(40, "[1]", "${{ [LAST, LAST] }}"), "number of values"),
    "doubled deferred value": (chain(40, "${{ secrets.A }}", "${{ LAST | replace(LAST, LAST) }}"), "number of values"),
    "deep deferred value": (chain(99, "${{ secrets.A }}", "${{ LAST | upper }}"), "nesting of an expression's result"),
    "range": (output("range(10000000000)"), "number of values"),
    "squared number": (chain(20, "9", "${{ LAST * LAST }}"), "digits"),
    "loop in a loop": (output("range(9999) | map(range(9999) | length)"), "steps"),
    "quadratic search": (output("range(15000) | join('') | regex_replace('[0-9]*x|[0-9]', '')"), "steps"),
    "long expression": (output("1 + " * 3000 + "1"), "length of this expression"),
    "brackets": (output("(" * 99 + "1" + ")" * 99), "nesting of brackets"),
    "operators": (output("-" * 5000 + "1"), "nesting of this expression"),
    "modules in modules": (
        {
            "gitstate.yaml": HEADER + "modules: {m: {source: ./m0}}",
            **{f"m{n}/module.yaml": f"modules: {{m: {{source: ../m{n + 1}}}}}" for n in range(12)},
        },
        "nesting of modules",
    ),
    "archive": ({"gitstate.yaml": output("archive('a')"), "a/1": bytes(3_000_000), "a/2": bytes(3_000_000)}, "archive"),
}


@pytest.mark.parametrize("form", TOO_MUCH)
def test_past_a_limit(project, form):
    files, part = TOO_MUCH[form]
    problem = refusal(project, files)
    assert problem["code"] == "limit"
    assert part in problem["message"]


@pytest.mark.parametrize("path", ["../outside", "link", "{outside}"])
@pytest.mark.parametrize(
    "use",
    [
        "include: [PATH/module.yaml]",
        "modules: {m: {source: ./PATH}}",
        "outputs: {a: \"${{ file('PATH/module.yaml') }}\"}",
        "outputs: {a: \"${{ archive('PATH') }}\"}",
    ],
)
def test_nothing_is_read_from_outside_the_repository(project, tmp_path, use, path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "module.yaml").write_text("variables: {}\n")
    (project.path / "link").symlink_to("../outside")
    problem = refusal(project, HEADER + use.replace("PATH", path.format(outside=outside)))
    assert problem["code"] == "unreadable_file"


@pytest.mark.parametrize("attribute", ["id", "kms_master_key_id"])
def test_a_long_chain_of_references_loads_in_order(project, attribute):
    length = 1500  # beyond Python's recursion limit
    values = [*[f"${{{{ resources.q{n + 1}.{attribute} }}}}" for n in range(length - 1)], "alias/last"]
    queues = {
        f"q{n}": {"type": "aws.sqs_queue", "key": {"name": f"q{n}"}, "properties": {"kms_master_key_id": value}}
        for n, value in enumerate(values)
    }
    tree = load_files(project, {"gitstate.yaml": {"version": 1, "project": "shop", "resources": queues}})
    assert list(tree.resources) == list(reversed(queues))
    expected = "resources.q1.id" if attribute == "id" else "alias/last"
    assert str(tree["q0"].properties["kms_master_key_id"]) == expected
