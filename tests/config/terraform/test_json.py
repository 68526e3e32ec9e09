"""Code in JSON gives what the same code gives in native syntax."""

import codecs
import json

import pytest

from gitstate.config.cautions import cautions_in
from gitstate.config.terraform import hcl, hcl_json
from gitstate.config.terraform.edits import edited
from gitstate.config.terraform.syntax import Malformed
from tests.config.terraform.reading import code_of


@pytest.mark.parametrize(
    ("value", "native"),
    [
        ('a "b" \\ é\n', r'"a \"b\" \\ é\n"'),
        ("${var.a}", "var.a"),
        ('"${lookup(var.a, "}")}"', r'"\"${lookup(var.a, "}")}\""'),
        ("$${var.a} ${var.b}", '"$${var.a} ${var.b}"'),
        (" ${a.b} ${c.d} ", '" ${a.b} ${c.d} "'),
        ('%{ if a.b == "x" }"%{ else }\\%{ endif }', r'"%{ if a.b == "x" }\"%{ else }\\%{ endif }"'),
        ({"${var.k}": [1.5, None, True], "a b": {}}, '{ (var.k) = [1.5, null, true], "a b" = { } }'),
    ],
)
def test_an_argument_is_a_native_expression(value, native):
    assert hcl_json.parse(json.dumps({"locals": {"it": value}}).encode()).blocks[0].arguments == {"it": native}


def test_blocks_are_as_in_native_syntax(project):
    text = """{
      "//": "generated",
      "variable": {"name": {"type": "list(string)", "default": ["${text}"]}},
      "resource": {"aws_vpc": {"a": {"tags": {"Name": "${var.name[0]}"}}}},
      "resource": [{"aws_subnet": {"b": [{
        "//": {"metadata": "${"},
        "depends_on": ["aws_vpc.a"], "provider": "aws.west", "lifecycle": {"prevent_destroy": true}
      }]}}]
    }"""
    saved = codecs.BOM_UTF8.decode() + text.replace("\n", "\r\n")
    override = {"resource": {"aws_vpc": {"a": {"cidr_block": "10.0.0.0/8"}}}}
    files = {"main.tf": "", "a_override.tf.json": json.dumps(override), "z.tofu.json": saved, "z.tf.json": "hidden"}
    code = code_of(project, files)
    subnet = code.definitions["aws_subnet.b"]
    assert (subnet.location.line, subnet.block.providers) == (5, ["aws.west"])
    assert subnet.block.lifecycle("prevent_destroy") == "true"
    assert code.dependencies("aws_subnet.b") == {"aws_vpc.a"}
    assert code.sources("aws_vpc.a", frozenset({"tags.Name"})) == {"var.name"}
    assert code.definitions["aws_vpc.a"].block.written == {"tags", "cidr_block"}
    assert code.definitions["var.name"].block.arguments == {"type": "list(string)", "default": '["$${text}"]'}


@pytest.mark.parametrize("text", ["", "[1]", '{"resource": 1}', '{"locals": {"a": "${"}}', '{"x": {}}', "[" * 9999])
def test_what_is_no_code_is_malformed(text):
    with pytest.raises(Malformed):
        hcl_json.parse(text.encode())


def test_a_block_that_takes_the_mark_is_one_with_or_without_an_array():
    def texts(tag):
        return list(hcl_json.parse(json.dumps({"resource": {"a": {"b": {"tag": tag}}}}).encode()).blocks[0].texts())

    assert texts({"key": "k"}) == texts([{"key": "k"}]) == ["tag {", 'key = "k"', "}"]


def test_a_cut_leaves_the_rest_on_its_lines():
    resource = {"a": {"b": {"provisioner": {"local-exec": {}}}, "c": {"name": "${var.x}-var.x"}}}
    document = {"terraform": {"backend": {"s3": {}}}, "variable": {"x": {}}, "resource": resource}
    before = hcl_json.parse(source := json.dumps(document, indent=2).encode())
    settings, variable, b, c = before.blocks
    after = edited("main.tf.json", source, [*settings.blocks, variable, *b.blocks], {"x": '"y"'})
    assert json.loads(after) == {"terraform": {}, "resource": {"a": {"b": {}, "c": {"name": '${"y"}-var.x'}}}}
    assert hcl_json.parse(after).blocks[-1].line == c.line
    assert hcl.expression(hcl_json.parse(after).blocks[-1].arguments["name"]).text == '"${"y"}-var.x"'


def test_a_commit_that_does_not_load_can_still_protect_a_block():
    text = json.dumps({"resource": {"a": {"b": {"lifecycle": {"prevent_destroy": True}}}}}, indent=2)
    assert [(each.scope, each.name) for each, _ in cautions_in("main.tf.json", text[:-1])] == [("block", "a.b")]
