"""What `tf assess` works out by itself, against written answers and against OpenTofu's."""

import json
import subprocess

import pytest

from gitstate.config.terraform.code import Code
from gitstate.history.files import Files
from gitstate.terraform.assess.evaluate.scopes import Program
from gitstate.terraform.assess.evaluate.values import Mark, Open
from gitstate.terraform.assess.folder import DiskStore

DECLARED = """
variable "rules" {
  type = map(object({ port = number, on = optional(bool, true), note = optional(string), more = optional(object({
    deep = optional(list(string), ["d"])
  }), {}) }))
  default = { b = { port = "80" }, a = { port = 22, on = false } }
}
variable "zones" {
  type    = set(string)
  default = ["b", "a", "b", 3]
}
variable "nothing" {
  type    = list(string)
  default = null
}
"""
DECIDED = {
    "false ? 1 : true ? 2 : 3": 2,
    "true ? 1 : false ? 2 : 3": 1,
    "1 + 2 * 3 - 4 / 2 == 5 && !false || false": True,
    "-var.rules.a.port + 10 % 4": -20,
    '"1" == 1': False,
    "true == 1": False,
    "var.nothing == null": True,
    "var.zones != null": True,
    '"${1 + 1}-${true} $${a} \\"é\\u00e9\\""': '2-true ${a} "éé"',
    '"${[1]}"': [1],
    "var.rules.b": {"port": 80, "on": True, "note": None, "more": {"deep": ["d"]}},
    "[for name, rule in var.rules : name if rule.on]": ["b"],
    "[for key, zone in var.zones : key]": ["3", "a", "b"],
    '{ for index, word in ["a", "b", "a"] : word => index... }': {"a": [0, 2], "b": [1]},
    '{ a = 1, ("b") = 2, "c${1}" : 3 }': {"a": 1, "b": 2, "c1": 3},
    "values(var.rules)[*].more.deep[0]": ["d", "d"],
    "values(var.rules).*.port[0]": 22,
    "[[1, 2]].0[1]": 2,
    "var.rules.a.note[*]": [],
    'try(var.rules.c.port, var.nothing[0], length(var.nothing), "none")': "none",
    "try(var.rules.a.note, 1)": None,
    "[can(var.rules.a), can(var.rules.c), can(coalesce(null))]": [True, False, False],
    'coalesce(null, "", "x")': "x",
    "coalesce(false, true)": False,
    "coalescelist([], [0])": [0],
    'compact(["", "a", null])': ["a"],
    "merge([{ a = 1 }, null, { a = 2, b = 3 }]...)": {"a": 2, "b": 3},
    'lookup({ a = null }, "a", 1)': None,
    'lookup({ a = 1 }, "b", 2)': 2,
    'element(concat(["a"], ["b"]), 3)': "b",
    "try(slice([1], 0, 2), slice([1, 2, 3], 1, 3))": [2, 3],
    "flatten([[1, [2]], [], 3])": [1, 2, 3],
    'format("%s-%02d-%v%%", "a", 7, true)': "a-07-true%",
    'join("-", split(",", replace(upper("a,b.c"), ".", "")))': "A-BC",
    'substr("abcdef", -3, 2)': "de",
    'zipmap(["a", "b"], range(1, 3))': {"a": 1, "b": 2},
    'setproduct(["a"], [1, 2])': [["a", 1], ["a", 2]],
    'setsubtract(var.zones, ["a"])': ["3", "b"],
    "[max(1, 3), min([4, 2]...), ceil(1.2), one([]), length({ a = 1 })]": [3, 2, 2, None, 1],
    'contains(keys(var.rules), "a") && startswith(trimspace(" ab"), "a")': True,
    "[\n  1, # one\n  2 /* two */ + 1,\n]": [1, 3],
}


def written(folder, expressions, more=""):
    locals_ = "".join(f"  v{number} = {text}\n" for number, text in enumerate(expressions))
    (folder / "main.tf").write_text(f"{DECLARED}{more}\nlocals {{\n{locals_}}}\n", encoding="utf-8")


def value_of(folder, expression, more=""):
    written(folder, [expression], more)
    code = Code(Files(DiskStore(folder, folder)), "", (), True)
    assert not code.problems
    return Program(code, {}).root.argument(code.definitions["local.v0"].block, "value", {})


@pytest.mark.parametrize("expression", DECIDED)
def test_what_the_files_decide(tmp_path, expression):
    assert json.dumps(value_of(tmp_path, expression), sort_keys=True) == json.dumps(DECIDED[expression], sort_keys=True)


@pytest.mark.slow
def test_opentofu_gives_the_same_answers(tmp_path, tofu_bench):
    written(tmp_path, DECIDED)
    question = f"jsonencode([{', '.join(f'local.v{number}' for number in range(len(DECIDED)))}])"
    said = subprocess.run([tofu_bench.program, "console"], cwd=tmp_path, input=question, capture_output=True, text=True)
    assert said.returncode == 0, said.stderr
    assert json.loads(json.loads(said.stdout.replace("$${", "${"))) == list(DECIDED.values())


OUTSIDE = """
variable "unset" {}
variable "secret" {
  sensitive = true
  default   = "s"
}
data "x_y" "now" {}
data "x_y" "late" { id = x_y.made.id }
resource "x_y" "made" { name = "written" }
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("var.unset && false", False),
        ("true || var.unset", True),
        ("var.unset ? 0 : 0", 0),
        ("length(slice(data.x_y.now.names, 1, 3))", 2),
        ("x_y.made.name", "written"),
        ("length([x_y.made.id, var.unset])", 2),
        ('merge(var.unset, { Name = "a" }).Name', "a"),
        ('merge({ Name = "a" }, var.unset).Name', Mark.NONE),
        ("length(var.unset) > 0", Mark.NONE),
        ("[for each in [1] : each if var.unset]", Mark.NONE),
        ('replace("a", "/a/", "b")', Mark.NONE),
        ('can(regex("a", "b"))', Mark.NONE),
        ("data.x_y.now.id", Mark.NONE),
        ("data.x_y.late.arn", Mark.LATER),
        ('"a-${x_y.made.id}"', Mark.LATER),
        ("<<-EOT\n${x_y.made.id}\nEOT", Mark.LATER),
        ("md5(timestamp())", Mark.LATER),
        ("lower(var.secret)", Mark.SENSITIVE),
        ("nonsensitive(var.secret)", Mark.NONE),
        ('var.unset ? "a" : null', Mark.NULLABLE),
        ("local.v0", Mark.NONE),
    ],
)
def test_what_only_a_run_knows_is_left_open(tmp_path, expression, expected):
    value = value_of(tmp_path, expression, OUTSIDE)
    assert repr(value.marks if isinstance(value, Open) else value) == repr(expected)
