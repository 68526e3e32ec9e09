"""An old commit loads the same, or fails the same, whatever was loaded before it."""

import copy
import os
import random
from contextlib import suppress
from dataclasses import fields, is_dataclass

import pytest

from gitstate.config import Series, limits, load
from gitstate.config.expand.resources import ResourceInstance
from gitstate.config.yaml import by_resource, document
from gitstate.diagnostics import Failure
from gitstate.history.files import Files, PathInfo, Store

SEEDS = range(int(os.environ.get("REUSE_SEEDS", "8")))
BOX = "    type: memory.box\n    key: {name: NAME}\n"
NOTE = BOX + "    properties:\n      note: "
LOOP = "    type: memory.box\n    key:\n      name: NAME-${{ each.key }}\n    for_each: "
SOUND = [
    BOX,
    NOTE + "text-DIGIT\n\n# a comment\n",
    NOTE + "|+\n        resources:\n          x: DIGIT\n\n",
    NOTE + "${{ vars.a }}\n",
    NOTE + "${{ vars.b }}-${{ vars.map | to_json }}\n",
    NOTE + "${{ vars['a' if vars.flag else 'b'] }}\n",
    NOTE + "${{ resources.OTHER.name }}\n",
    NOTE + "${{ resources.OTHER.note }}\n",
    NOTE + "in ${{ resources.OTHER.id }}\n",
    NOTE + "${{ secrets.S }}\n",
    NOTE + "${{ parameters.p }}\n",
    NOTE + "${{ file('note.txt') }}\n",
    NOTE + "${{ modules.m.name }}\n",
    NOTE + "${{ providers.aws.region }}\n",
    BOX + "    properties:\n      uses:\n      - ${{ resources.OTHER.id }}\n      size: DIGIT\n",
    BOX + "    depends_on: [OTHER]\n    deletion: protect\n",
    BOX + "    depends_on: m\n",
    "    type: memory.part\n    key:\n      parent: ${{ resources.OTHER.id }}\n      name: NAME\n",
    "    type: aws.sqs_queue\n    key: {name: NAME}\n",
    "    <<: {type: memory.box, deletion: keep}\n    key: {name: NAME}\n",
]
LEAVES = [
    LOOP + "${{ vars.map }}\n",
    LOOP + "[x, y]\n",
    BOX + "    when: ${{ vars.flag }}\n",
    BOX + "    provider: zones[x]\n",
    "    type: memory.net\n    key: {tags: {Name: NAME, Tier: tDIGIT}}\n",
    "    type: memory.net\n    lookup: all\n    key: {tags: {Name: r9}}\n",
    "    type: memory.net\n    lookup: true\n    key:\n      id: ${{ resources.OTHER.id }}\n",
    LOOP + "${{ providers.zones }}\n    provider: zones[${{ each.key }}]\n",
    NOTE + "${{ providers.zones | keys | join(',') }}\n",
]
ODD = [
    NOTE + "&shared anchored\n",
    NOTE + "*shared\n",
    NOTE + '"open\n  r9: closed"\n',
    NOTE + '"open\nclosed"\n',
    NOTE + "a\r      size: 1\n",
    NOTE + "a\u2028      size: 1\n",
    NOTE + '"\\ud83d\\ude00"\n',
    NOTE + "${{ resources.r8.note }}\n",
    NOTE + "${{ vars.missing }}\n",
    NOTE + "${{ vars.deep0 }}\n",
    NOTE + "[" * 47 + "]" * 47 + "\n",
    NOTE + "[" * 46 + "]" * 46 + "\n",
    BOX + "    depends_on: r8\n",
    BOX + "    when: false\n    properties:\n      note: ${{ ( }}\n",
    BOX + "    key: {name: again}\n",
    BOX + "  r0:\n" + BOX,
    BOX + "  'quoted':\n    type: memory.box\n    key: {name: quoted}\n",
    BOX + "  <<: {merged: {type: memory.box, key: {name: merged}}}\n",
    BOX + " stray: 1\n",
    BOX + "\tstray: 1\n",
    BOX + "---\n",
    BOX + "...\n",
    BOX + "- item\n",
    "    type: memory.box\n    key: {name: r0}\n",
    "    type: gone.thing\n    key: {name: NAME}\n",
    "",
]
CHOICES = {
    "top": ["", "\n\n# shifted\n", "---\n", "deletion: force\n", "adopt: true\n", "\ufeff"],
    "a": ["1.10", "1.1", "'1.10'", "true", "1", "&shared x", "${{ resources.r0.name }}", "r0"],
    "b": ["b", "${{ vars.a }}", "${{ environment }}"],
    "map": ["{x: 1, y: 2}", "{y: 2, x: 1}", "{x: true, y: 2}", "{}"],
    "flag": ["true", "false"],
    "parameters": ["[p]", "[p, q]", "[p]", "[]"],
    "region": ["us-east-1", "eu-west-1"],
    "zones": ["{x: 1}", "{x: 2}", "{x: 1, y: 1}", "'${{ vars.map }}'", "{y: 1}"],
    "call": ["", ", provider: 'zones[x]'", ", depends_on: r0"],
    "heading": ["resources:\n", "resources:  # all\n\n  # first\n", "resources: &all\n"],
    "note": ["one", "two"],
    "module": ["inner", "other"],
    "end": ["", "outputs:\n  o: ${{ resources.r0.id }}\n", "outputs: {o: *shared}\n", "resources:\n", "# end"],
    "newline": ["\n", "\r\n"],
    "included": [0, 3],
}


class Texts(Store):
    def __init__(self, commit, texts):
        self.commit, self._texts = commit, texts

    def entries(self, folder):
        names = [path.removeprefix(f"{folder}/") for path in self._texts if path.startswith(folder)]
        return {name.split("/")[0]: PathInfo("folder" if "/" in name else "file") for name in names}

    def size(self, path):
        return len(self.content(path))

    def content(self, path):
        return self._texts[path].encode()

    def folders_with(self, name):
        return [""]


def texts_of(chosen, blocks):
    blocks = [f"  {name}:\n{block}" for name, block in blocks.items()]
    chain = "".join(f"  deep{n}: ${{{{ vars.deep{n + 1} }}}}\n" for n in range(8)) + "  deep8: end\n"
    root = (
        f"{chosen['top']}version: 1\nproject: shop\ninclude: more.yaml\nparameters: {chosen['parameters']}\n"
        f"providers:\n  aws: {{region: {chosen['region']}}}\n"
        f"  zones: {{type: memory, for_each: {chosen['zones']}, region: '${{{{ each.value }}}}'}}\n"
        f"modules:\n  m: {{source: ./m{chosen['call']}}}\nvariables:\n"
        + "".join(f"  {name}: {chosen[name]}\n" for name in ("a", "b", "map", "flag"))
        + (chain if any("deep0" in block for block in blocks) else "")
        + "".join([chosen["heading"], *blocks[chosen["included"] :], chosen["end"]])
    )
    inner = BOX.replace("NAME", chosen["module"])
    return {
        "gitstate.yaml": root.replace("\n", chosen["newline"]),
        "more.yaml": "".join(["resources:\n", *blocks[: chosen["included"]]]),
        "note.txt": chosen["note"],
        "m/module.yaml": f"resources:\n  inner:\n{inner}outputs:\n  name: ${{{{ resources.inner.name }}}}\n",
    }


def history(seed):
    chance = random.Random(seed)

    def block(name, forms):
        other = f"r{chance.randrange(min(int(name[1:]), 4) or 1)}"
        text = chance.choice(forms).replace("NAME", name).replace("OTHER", other)
        return text.replace("DIGIT", str(chance.randrange(9)))

    def sound(number):
        return block(f"r{number}", SOUND[:4] if number == 0 else SOUND[:18] if number < 4 else SOUND + LEAVES)

    state = {name: options[0] for name, options in CHOICES.items()}, {f"r{n}": sound(n) for n in range(16)}
    for _ in range(25):
        chosen, blocks = changed = copy.deepcopy(state)
        number, what = chance.randrange(20), chance.random()
        if what < 0.4:
            name = chance.choice(list(CHOICES))
            chosen[name] = chance.choice(CHOICES[name])
        elif what < 0.65:
            blocks[f"r{number}"] = sound(number)
        elif what < 0.75:
            blocks.pop(f"r{number}", None)
        elif what < 0.8 and f"r{number}" in blocks:
            blocks[f"r{number}"] = blocks.pop(f"r{number}")
        else:
            blocks[f"r{number}"] = block(f"r{number}", ODD)
        if (yield texts_of(chosen, blocks)) and what < 0.8:
            state = changed


def everything(value):
    """With the types, the order and the places that equality passes over."""
    if is_dataclass(value) and not hasattr(value, "items"):
        return [everything(getattr(value, field.name)) for field in fields(value)]
    if hasattr(value, "items") and not isinstance(value, type):
        return [(name, everything(item)) for name, item in value.items()]
    if isinstance(value, list | tuple):
        return list(map(everything, value))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def outcome(loader, commit, texts):
    files = Files(Texts(commit, texts))
    try:
        result = everything(loader(files, ""))
    except Failure as failure:
        result = failure.diagnostics
    return result, files.digest, files.watched


def plainly(files, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(by_resource, "cut", lambda text: None)
        patch.setattr(document, "_parse", document._parse.__wrapped__)
        return load(files, folder, "default", past=True)


@pytest.fixture
def declared(monkeypatch):
    """The commit of each declaration that is worked out."""
    commits, declare = [], ResourceInstance.declare
    monkeypatch.setattr(
        ResourceInstance, "declare", lambda self, *a: commits.append(self.node.commit) or declare(self, *a)
    )
    return commits


def test_random_histories_load_as_each_commit_does_alone(declared):
    spared = failed = 0
    for seed in SEEDS:
        series, versions, loads = Series("default"), history(seed), None
        for step in range(25):
            texts = versions.send(loads)
            if step % 10 == 0:
                with suppress(Failure):
                    series.head(Files(Texts(None, texts)), "")
            declared.clear()
            expected = outcome(plainly, f"c{step}", texts)
            in_full = len(declared)
            assert outcome(series.old, f"c{step}", texts) == expected, (seed, step, texts)
            loads = isinstance(expected[0], list)
            spared, failed = spared + (len(declared) < 2 * in_full), failed + (not loads)
    assert spared > 8 * len(SEEDS) and failed > 2 * len(SEEDS)


def test_a_list_and_an_alias_follow_the_resources_beside_them():
    def texts(tier):
        more = (
            f"  net:\n    type: memory.net\n    key: {{tags: {{Name: net, Tier: {tier}}}}}\n"
            "  own:\n    type: memory.net\n    key: {tags: {Name: own}}\n"
            "  every:\n    type: memory.net\n    lookup: all\n    key: {tags: {Tier: private}}\n"
            "  alias:\n    type: memory.net\n    lookup: true\n    key:\n      id: ${{ resources.own.id }}\n"
            f"  user:\n{NOTE}${{{{ resources.alias.note }}}}\n    depends_on: [alias]\n"
        )
        return {"gitstate.yaml": boxes(8)["gitstate.yaml"] + more}

    series = Series("default")
    for step, tier in enumerate(["private", "public", "private"]):
        assert outcome(series.old, f"c{step}", texts(tier)) == outcome(plainly, f"c{step}", texts(tier))
        tree = series.old(Files(Texts(f"c{step}", texts(tier))), "")
        assert (tree["every"].depends_on, tree["user"].depends_on) == ({"net"} if tier == "private" else set(), {"own"})


def boxes(count, note="plain"):
    blocks = [f"  r{n}:\n" + NOTE.replace("NAME", f"r{n}") + f"{note}\n" for n in range(count)]
    return {"gitstate.yaml": "version: 1\nproject: shop\nresources:\n" + "".join(blocks)}


@pytest.mark.parametrize(
    ("limit", "most", "note"),
    [
        ("INSTANCES", 12, "plain"),
        ("FILE_VALUES", 170, "plain"),
        ("STEPS", 500, "plain"),
        ("TEXT", 5_000, "plain"),
        ("EDGES", 12, "${{ resources.r0.id if false else 'x' }}\n    depends_on: [r0]"),
        ("STEPS_AT_ONCE", 40_000, "${{ range(700) | map(item + 1) | length }}"),
    ],
)
def test_a_config_that_grows_past_a_limit_is_refused_at_the_same_commit(monkeypatch, limit, most, note):
    monkeypatch.setattr(limits, limit, most)
    series, loaded = Series("default"), []
    for count in range(6, 20):
        texts = {"gitstate.yaml": boxes(count, note)["gitstate.yaml"].replace(note, "first", 1) + f"# {limit}\n"}
        expected = outcome(plainly, "c", texts)
        assert outcome(series.old, "c", texts) == expected
        loaded.append(isinstance(expected[0], list))
    assert loaded[0] and not loaded[-1]


def test_only_what_differs_is_parsed_and_worked_out(declared):
    series, text = Series("default"), boxes(30, "counted")["gitstate.yaml"]
    before = document._piece.cache_info().misses
    for step in range(5):
        text = text.replace("note: counted", "\n      note: changed", 1)
        series.old(Files(Texts(f"c{step}", {"gitstate.yaml": text})), "")
    assert declared == ["c0"] * 30 + ["c1", "c2", "c3", "c4"]
    assert document._piece.cache_info().misses - before == 34
