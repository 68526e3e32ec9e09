"""Which new address an object gets. `test_addresses.py` has the runs."""

import pytest

from gitstate.terraform.process.addresses import digest_of, steps_of
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.renames import Move, new_addresses


def instances(addresses):
    """`address=value`, or only the address for one that is like the others."""
    for address, _, value in (each.partition("=") for each in addresses.split()):
        yield Instance(address, "", "t", "", None, "", "", 0, after={"value": value})


def pairs(old, new, *moves, explained=()):
    blocks = [Move(tuple(within), steps_of(origin), steps_of(target)) for origin, target, *within in moves]
    return new_addresses({each.address: each for each in instances(old)}, instances(new), blocks, explained)


def test_the_digests_that_objects_carry_never_change():
    assert digest_of("aws_vpc.main") == digest_of("aws_vpc.main[0]") == "e99bbc8e88c0f3a3df612b55"
    assert digest_of('module.net["eu.west"].aws_subnet.this[2]') == "2deed4c88ae79acca4b1d2d4"
    assert len({digest_of(f"aws_vpc.main{key}") for key in ("[0]", "[1]", '["0"]', '["1"]', '[""]')}) == 5


@pytest.mark.parametrize(
    ("old", "new", "sure"),
    [
        ("t.a", "t.b", ["t.b"]),
        ("t.a=1", "t.b=2", []),
        ("t.a=1 t.b=2", "t.c=2 t.d=1", ["t.d", "t.c"]),
        ("t.a[0] t.a[1] t.a[2]", "t.b[1] t.b[0]", ["t.b[0]", "t.b[1]"]),
        ("t.a t.b", "module.m.t.b module.m.t.a", ["module.m.t.a", "module.m.t.b"]),
        ("module.m.t.a module.n.t.a", "module.n.t.b module.m.t.b", ["module.m.t.b", "module.n.t.b"]),
        ("t.a[0]=1 t.a[1]=2", 't.a["x"]=2 t.a["y"]=1', ['t.a["y"]', 't.a["x"]']),
    ],
)
def test_a_plain_rename_is_recognised(old, new, sure):
    found = pairs(old, new)
    assert ([found.sure[address] for address in sorted(found.sure)], found.unclear) == (sure, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("t.a t.b", "t.c"),
        ("t.a", "t.b t.c"),
        ("t.a[0] t.a[1]", 't.a["x"] t.a["y"]'),
        ('t.a["alice"]', 't.a["bob"]'),
        ('module.m["alice"].t.a', 'module.m["bob"].t.a'),
    ],
)
def test_what_could_be_read_in_two_ways_is_unclear(old, new):
    assert pairs(old, new) == ({}, [(old.split(), new.split())])


@pytest.mark.parametrize("block", ["t.a", "t.b"])
def test_what_the_code_imports_or_destroys_is_renamed_only_by_a_moved_block(block):
    assert pairs("t.a[0]", "t.b[0]", explained={block}) == ({}, [])
    assert pairs("t.a[0]", "t.b[0]", ("t.a", "t.b"), explained={block}).sure == {"t.a[0]": "t.b[0]"}


@pytest.mark.parametrize(
    ("old", "moves", "new"),
    [
        ('t.a["x"]', [("t.a", "t.b")], 't.b["x"]'),
        ("t.a[1]", [("t.a[1]", 't.a["x"]')], 't.a["x"]'),
        ("t.a", [("t.b", "module.m.t.c"), ("t.a", "t.b")], "module.m.t.c"),
        ("module.m.t.a[1]", [("module.m", 'module.m["x"]')], 'module.m["x"].t.a[1]'),
        ("module.m[2].t.a", [("t.a", "t.b", "module.m")], "module.m[2].t.b"),
    ],
)
def test_moved_blocks_are_followed_whatever_the_values(old, moves, new):
    assert pairs(f"{old}=1", f"{new}=2 t.other=1", *moves).sure == {old: new}
