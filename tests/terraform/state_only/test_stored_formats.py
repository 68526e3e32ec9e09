"""Objects are named by these values, and databases have these passwords. No release may give others."""

import string

import pytest

from gitstate.diagnostics import Failure
from gitstate.terraform.rebuild.state_only.addresses import former
from gitstate.terraform.rebuild.state_only.derivation import Draws, check_of, draw, key_of
from gitstate.terraform.rebuild.state_only.kinds import arguments_of
from gitstate.terraform.rebuild.state_only.pins import Pins
from tests.terraform.estate import resource
from tests.terraform.state_only.roots import VALUES, code_of, commit, moved

SUBJECT = [["shop/prod", 'module.a["é"].random.x'], {"keepers": {"b": "2", "a": "1"}}]
PIN = '{"arguments": {}, "value": "x"}'


@pytest.mark.parametrize(
    "type, attributes, value",
    [
        ("random_id", {"byte_length": 36}, "d98d9759e3ed3fac2a7ac6ee3aaa840013f14198eb3e03c3c848b0d7e3942bdeaf057ccf"),
        ("random_integer", {"min": -5, "max": 50000}, 17125),
        ("random_pet", {"length": 3, "prefix": "p", "separator": "_"}, "p_situnu_balehu_fizahi"),
        ("random_shuffle", {"input": ["a", "b", "c"], "result_count": 5}, ["c", "b", "a", "b", "a"]),
        ("random_string", {"length": 24, "min_upper": 2, "min_special": 2}, "RmVuNb<0va+3UE}5t&15e3In"),
        ("random_uuid", {}, "d98d9759-e3ed-4fac-aa7a-c6ee3aaa8400"),
    ],
)
def test_a_name(type, attributes, value):
    assert draw(type, attributes, Draws(SUBJECT)) == value


def test_a_credential_and_the_check_of_its_secret():
    key = key_of("0123456789abcdef" * 2)
    assert (draw("random_password", {"length": 16}, Draws(SUBJECT, key)), check_of(key)) == (
        "V[)dF7ROegbo]tqK",
        "375f0a581ccf5647",
    )


def test_text_has_the_characters_that_it_asks_for():
    rules = {"length": 9, "upper": False, "min_numeric": 4, "min_special": 3, "override_special": "_é"}
    for text in (draw("random_string", rules, Draws(number)) for number in range(50)):
        assert len(text) == 9 and set(text) <= set(string.ascii_lowercase + string.digits + "_é")
        assert sum(map(str.isdigit, text)) >= 4 and text.count("_") + text.count("é") >= 3


def test_defaults_and_ignored_arguments_do_not_count(project):
    code = code_of(project, resource("random_string", "a", "lifecycle {\nignore_changes = [keepers]\n}"))
    given = {"length": 8, "upper": True, "number": False, "min_lower": 0, "keepers": {"a": "1"}, "newer": 1}
    assert arguments_of(code.definitions["random_string.a"].block, given) == {"length": 8, "numeric": False}


def test_a_value_goes_by_the_first_address(project):
    call = 'module "new" {\nsource = "./m"\n}\n'
    inner = {"m/main.tf": moved("random_id.a", "random_id.b")}
    code = code_of(project, call, moved("module.old", 'module.new["x"]'), **inner)
    assert former(code, 'module.new["x"].random_id.b[0]')[-1] == "module.old.random_id.a"
    assert former(code, 'module.new["y"].random_id.b[1]')[-1] == 'module.new["y"].random_id.a[1]'


def test_an_exact_environment_wins_over_a_glob(project):
    entries = {"pr-1": {"secret_check": "own"}, "pr-*": {"secret_check": "all", "a.b[0]": {"ran": ""}}}
    code = code_of(project, **{VALUES: {"format_version": 1, "environments": entries}})
    assert [Pins(code, [name]).check for name in ("pr-1", "pr-2", "prod")] == ["own", "all", None]
    assert Pins(code, ["pr-1"]).at(["a.b"]) == {"ran": ""}


@pytest.mark.parametrize(
    "text, why",
    [
        ("<<<<<<< HEAD", "line 1"),
        ("[" * 100_000, "too deep"),
        ('{"format_version": 2, "environments": {}}', "format_version"),
        ('{"format_version": 1, "environments": {}, "prod": {}}', "nothing else"),
        ('{"format_version": 1, "environments": {"a": {"b.c": {"value": "x"}}}}', "not a pin"),
        (f'{{"format_version": 1, "environments": {{"a": {{"b.c": {PIN}, "b.c": {PIN}}}}}}}', "twice"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_never_taken_for_an_empty_one(project, text, why):
    with pytest.raises(Failure, match=why):
        Pins(code_of(project, **{VALUES: text}), ["a"])


@pytest.mark.parametrize(
    "name, entry, why",
    [
        ("null_resource.a", {"reruns": "Always"}, "on_commit or always"),
        ("suffix", {"ran": ""}, "address"),
        ('random_id.a["\\x"]', {"ran": ""}, "address"),
    ],
)
def test_an_entry_that_could_never_count_is_refused(project, name, entry, why):
    code = code_of(project, **{VALUES: {"format_version": 1, "environments": {"prod": {name: entry}}}})
    with pytest.raises(Failure, match=why):
        Pins(code, ["prod"])


@pytest.mark.long
def test_a_pin_may_give_a_number_where_terraform_has_text(project, tofu):
    pin = {"arguments": {"byte_length": "2", "keepers": {"v": 2.0}}, "value": "beef"}
    named = resource("random_id", "a", "byte_length = 2", "keepers = { v = 2 }")
    named += 'output "a" { value = random_id.a.hex }'
    commit(project, named, **{VALUES: {"format_version": 1, "environments": {"*": {"random_id.a": pin}}}})
    assert project.run("outputs", "--format", "json").document["outputs"]["a"]["value"] == "beef"
