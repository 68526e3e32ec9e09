"""What counts as a reference in Terraform's code, and which files can be read at all."""

import os

import pytest

from gitstate.history.repository import Repository
from gitstate.project.project import Project
from gitstate.terraform.process.probes import Probes
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.past import signatures
from gitstate.terraform.rebuild.unreviewed import code_run_by_planning
from tests.terraform.estate import CONFIG, commit, plan, resource

TARGETS = """
resource "net" "a" {}
resource "net" "größe" {}
resource "net" "many" { count = 2 }
data "net" "found" { id = net.a.id }
ephemeral "net" "brief" { id = net.a.id }
"""
A = {"net.a"}


def read(project, text, **files):
    project.write({"gitstate.yaml": CONFIG, "main.tf": text, **files})
    return Project.at(Repository(project.path), None, None).tree.terraform.code


def dependencies(project, body):
    code = read(project, f'resource "user" "it" {{\n{body}\n}}\n{TARGETS}')
    assert len(code.named("resource")) == 4
    return code.dependencies("user.it")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('x = "net.a.id"', set()),
        ("x = 1 # net.a.id\n/* net.a.id */", set()),
        ("x = <<EOT\nnet.a.id\nEOT", set()),
        ('x = "$${net.a.id} %%{ if net.a.id }"', set()),
        ('x = "$$${net.a.id is text}"', set()),
        ("x = other.net.a", set()),
        ('x = "a ${net.a.id}"', A),
        ("x = <<-EOT\n  a ${net.a.id}\n  EOT", A),
        ("x = <<EOT\nEOT${net.a.id}\nEOT", A),
        ("x = <<FIN_É\n${net.a.id}\nFIN_É", A),
        ('x = "%{~ if net.a.ok ~} yes %{ else }${net.many[0].id}%{ endif }"', {"net.a", "net.many"}),
        ('x = "%{ for net in [] }${net.a}%{ endfor }"', set()),
        ('x = "%{ for net in net.many }${net.a}%{ endfor }${net.größe.id}"', {"net.many", "net.größe"}),
        ("x = [for net in net.many : net.a if net.a]", {"net.many"}),
        ("x = [{ for k, net in [] : net.a => net.a... }, net.many]", {"net.many"}),
        ('dynamic "net" {\n for_each = net.many\n content { x = net.a }\n}', {"net.many"}),
        ('dynamic "b" {\n for_each = []\n iterator = net\n content { x = net.a }\n}', set()),
        ('dynamic "net" {\n for_each = []\n iterator = b\n content { x = net.a }\n}', A),
        ("x = (net /* why */\n . a . id)", A),
        ("x = resource.net.a.id", A),
        ("x = data.net.found.id", A),
        ("x = ephemeral.net.brief.id", A),
        ("x = other.list[net.a.index]", A),
        ("x = 1 + -net.a.size * net.many.0.size", {"net.a", "net.many"}),
        ("x = (true\n ? null\n : net.a.id)", A),
        ("x = max(net.many[*].size...)", {"net.many"}),
        ("x = { (net.a.id) = 1 }", A),
        ("x = provider::aws::arn_parse(net.a.arn).region", A),
        ('depends_on = ["net.a"]', A),
        # The grammar rejects these as they are written.
        ("x = 1e3 * 2E-2 * net.a.size", A),
        ("x = [net.many[ * ].id, net.a. *.id]", {"net.a", "net.many"}),
        ("x = provider :: aws :: arn_parse(net.a.arn)", A),
        ("x = [for v in [] : {\n a = v # why\n (net.a.id) = upper (v)\n}]", A),
        ("x = {\n 1 = net.a.id\n -1 = 0\n}", A),
        pytest.param("x = " + "[" * 5000 + "net.a" + "]" * 5000, A, id="deep"),
        pytest.param("x = net.a.size" + " + 1" * 5000, A, id="long"),
    ],
)
def test_references_are_found_in_code_and_not_in_text(project, body, expected):
    assert dependencies(project, body) == expected


@pytest.mark.parametrize(
    ("loop", "steps", "follows_the_key"),
    [
        ("", ".id", True),
        ("", '["arn"]', True),
        ("", "[*].id", True),
        ("", ".cidr_block", False),
        ("", "", False),
        ("", "[local.attribute].id", False),
        ("count = 1", ".0.id", True),
        ("count = 1", ".*.id[0]", True),
        ("count = 1", "[local.list[0]] /* why */ .id", True),
        ("for_each = local.all", '["a"].id', True),
        ("for_each = local.all", '["id"].cidr_block', False),
        ("for_each = local.all", ".id.cidr_block", False),
    ],
)
def test_an_identifier_stays_while_its_object_has_the_same_key(project, loop, steps, follows_the_key):
    def signature(block):
        vpc = resource("aws_vpc", "main", loop, 'tags = { Name = "main" }', cidr_block=block)
        code = read(project, vpc + resource("aws_sns_topic", "a", f"name = aws_vpc.main{steps}"))
        return signatures(code, KeyRules({}), "default")["aws_sns_topic.a"]

    assert (signature("10.0.0.0/16") == signature("10.1.0.0/16")) == follows_the_key


@pytest.mark.parametrize(
    ("value", "changed", "counts"),
    [
        ('file("a.txt")', "a.txt", True),
        ('file("a.txt")', "in/b (1).txt", False),
        ('file("in/b (1).txt")', "in/b (1).txt", True),
        ('file( /* why */ "${ path.module }/a.txt")', "a.txt", True),
        ('file( /* why */ "${ path.module }/a.txt")', "in/b (1).txt", False),
        ('file("in/${local.name}")', "in/b (1).txt", True),
        ('file("in/${local.name}")', "a.txt", False),
        ("templatefile(local.name, {})", "a.txt", True),
        ('join("/", [path.module, local.name])', "a.txt", True),
        ('<<EOT\ncat "${path.module}/a.txt"\nEOT', "a.txt", True),
        ('"see file(x) in path.module"', "a.txt", False),
    ],
)
def test_a_file_counts_if_the_code_may_read_it(project, value, changed, counts):
    text, files = resource("user", "it", f"x = {value}"), {"a.txt": "a", "in/b (1).txt": "b"}
    before = read(project, text, **files).signature("user.it")
    assert (read(project, text, **{changed: "new"}).signature("user.it") != before) == counts


def test_strings_and_functions_come_through_locals_and_variables(project):
    text = 'variable "names" {}\nlocals { name = lower("a \\"b\\" \\u00e9 $${c}") }\nlocals { other = "unused" }\n'
    text += resource("user", "it", "x = [local.name, var.names] # uuid()", y="uuid() ${1}")
    code = read(project, text, **{"terraform.tfvars.json": '{"names": {"key": ["${uuid()}"]}}'})
    assert code.strings("user.it") == {'a "b" é ${c}', "key", "${uuid()}"}
    assert code.functions("user.it", None) == {"lower"}


@pytest.mark.parametrize("chosen", ["aws.west2", '"aws.west2"', "aws . west2"])
def test_only_the_provider_that_is_named_is_in_use(project, chosen):
    blocks = "".join(f'provider "aws" {{ alias = "{alias}" }}\n' for alias in ("west", "west2", "east"))
    call = 'module "m" {\n source = "./m"\n providers = { aws = aws.east }\n}\n'
    inside = {"m/main.tf": resource("aws_sns_topic", "b")}
    code = read(project, blocks + call + resource("aws_sns_topic", "a", f"provider = {chosen}"), **inside)
    assert [each.name for each in Probes(code, KeyRules({}).tables).probed] == ["aws.east", "aws.west2"]


def test_a_provider_has_the_source_that_its_entry_gives(project):
    entries = 'a = { "source" : "x/a", version = "source = 1" }\nb = {\n # source = "no"\n source = "x/b"\n}'
    code = read(project, f"terraform {{\nrequired_providers {{\n{entries}\n}}\n}}\n")
    assert list(code_run_by_planning(code)) == [("provider.a", '"x/a"'), ("provider.b", '"x/b"')]


@pytest.mark.parametrize(("value", "is_read"), [('"Not terraform.workspace"', False), ("terraform . workspace", True)])
def test_the_workspace_is_refused_only_where_it_is_read(project, value, is_read):
    commit(project, f'output "a" {{ value = {value} }}', top='environments: {prod: {}}\nterraform: {binary: "false"}')
    assert plan(project, "--env", "prod", status=1).codes() == ["workspace" if is_read else "terraform_failed"]


def test_a_comment_may_have_any_bytes(project):
    code = read(project, b'# caf\xe9 \x00\n/* \xff */ resource "user" "it" { x = "\xc3\xa9" } // \xe9')
    assert (code.location("user.it").line, code.strings("user.it")) == (2, {"é"})


def test_a_module_that_calls_itself_is_read_once(project):
    assert read(project, 'module "a" { source = "./" }\nmodule "b" { source = "./" }').closed == [
        "module.a",
        "module.b",
    ]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("locals {\n a = 1\n b = [1 2]\n c = 3\n}\n", "terraform_syntax", 3),
        ('locals {\n a = "open\n b = "shut"\n}\n', "terraform_syntax", 2),
        ('locals {\n a = "two\n lines"\n}\n', "terraform_syntax", 2),
        ("locals {\n a = 1\n<<<<<<< HEAD\n b = 2\n}\n", "terraform_syntax", 3),
        ("locals {\n}\n}\n", "terraform_syntax", 3),
        ('\n{ "a": 1 }\n', "terraform_syntax", 2),
        pytest.param("a {\n" * 5000 + "}\n" * 5000, "limit", 101, id="deep"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(project, text, code, line):
    project.write({"gitstate.yaml": CONFIG, "main.tf": text})
    assert project.run("validate", "--format", "json", status=1).codes() == [code]
    assert f"main.tf:{line}" in project.run("validate", status=1).stderr


def test_a_huge_file_is_refused(project):
    project.write({"gitstate.yaml": CONFIG, "main.tf": "#" * 16_000_001})
    assert "main.tf has 16,000,001 bytes, and the limit is 16,000,000" in project.run("validate", status=1).stderr


@pytest.mark.parametrize("files", [{}, {"main.tf": ""}])
def test_the_parser_is_imported_only_for_terraform(project, files):
    project.write({"gitstate.yaml": CONFIG, **files})
    process = project.spawn("validate", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert ("tree_sitter" in process.communicate()[1], process.returncode) == (bool(files), 0)
