"""Takes one type through all of its reads, in an account that holds one sample."""

import traceback
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import yaml

import gitstate_aws
from gitstate.live.client import Client
from gitstate.sdk import ProviderError, Query
from tests.replay.account import Account
from tests.replay.fitting import Fitting
from tests.replay.made_up import WORD, names_in, plain, text

_PROVIDER = Path(gitstate_aws.__file__).parent
_MOST_QUERIES = 50  # for one sample


@dataclass(frozen=True)
class Crash:
    step: str
    error: Exception

    @property
    def place(self):
        frames = traceback.extract_tb(self.error.__traceback__)
        frame = next((each for each in frames[::-1] if Path(each.filename).is_relative_to(_PROVIDER)), frames[-1])
        return f"{Path(frame.filename).name}:{frame.lineno}"

    @property
    def is_about_format(self):
        """Whether text that is only made up may be the cause, as when it is parsed or split."""
        line = traceback.extract_tb(self.error.__traceback__)[-1].line or ""
        return isinstance(self.error, ValueError) or (isinstance(self.error, IndexError) and "split(" in line)

    def __str__(self):
        return f"{type(self.error).__name__}: {str(self.error)[:100]} at {self.place}, in {self.step}"


@dataclass
class Outcome:
    found: list = field(default_factory=list)  # (key, live)
    declarable: list = field(default_factory=list)  # the properties of each that `discover` would write
    crashes: list = field(default_factory=list)
    asked: dict = field(default_factory=dict)
    is_parsed: bool = False  # `find` was given the sample, and found an object
    is_scanned: bool = False
    is_served: bool = False

    @contextmanager
    def step(self, name):
        """A `ProviderError` is an answer that the user can read, and so no crash."""
        try:
            yield
        except ProviderError:
            pass
        except Exception as error:
            self.crashes.append(Crash(name, error))


@cache
def _account():
    return Account()


def read(kind, sample=None):
    return _read(kind, sample, _style_for(kind))


@cache
def _style_for(kind):
    return Fitting(lambda style: _read(kind, None, style)).best()


def _read(kind, sample, style):
    account, outcome = _account(), Outcome()
    client = Client(kind, "replay", kind(account.hold(sample, style)))

    def find(queries):
        before = account.served
        for query in queries:
            with outcome.step("find"):
                lives = client.find([replace(query, wanted=frozenset(kind.properties))])[0]
                outcome.found += [(query.key, live) for live in lives]
        outcome.is_parsed = bool(outcome.found) and account.served > before

    scanned = []
    if client.offers("scan"):
        with outcome.step("scan"):
            scanned = list(client.scan())[:_MOST_QUERIES]
    outcome.is_scanned = bool(scanned)
    find(scanned or [_likely_query(kind, sample)])  # a scan leaves out much that config can still name
    for key, live in outcome.found:
        _examine(client, key, live, outcome)
    outcome.asked, outcome.is_served = account.asked, account.served > 0
    return outcome


def _examine(client, key, live, outcome):
    kind = client.type
    properties = {name: value for name, value in live.properties.items() if name in kind.properties}
    for name, value in properties.items():
        with outcome.step(f"normalize of {name}"):
            try:
                kind.properties[name].canonical(value)
            except ValueError:  # allowed, and reported as a value that doesn't fit
                continue
    for step in ("contents", "content_ids", "parts", "obstacle"):
        with outcome.step(step):
            getattr(client, step)(live)
    for force in (False, True):
        with outcome.step("holders"):
            client.holders(live, force)
    with outcome.step("declarable"):
        outcome.declarable.append(kind.declarable(key, properties))


@cache
def _example_key(kind):
    resources = yaml.safe_load(kind.example).values()
    return [each.get("key", {}) for each in resources if each.get("type") == kind.name][-1]


def _likely_query(kind, sample):
    """The key of the type's example, with the sample's names in it."""
    names = names_in(sample.shape, sample.value) if sample and isinstance(sample.value, dict) else {}
    key, id = {}, None
    for name, value in _example_key(kind).items():
        spec = kind.key[name]
        if spec.entries:
            value, id = ({}, names["id"]) if "id" in names else ({WORD: WORD}, None)
        elif isinstance(value, str) and (name == "name" or "${{" in value or text(kind.service, name) != WORD):
            is_arn = value.rstrip(" }").endswith("arn") and not name.endswith("name")
            value = names.get(plain(name)) or text(kind.service, "arn" if is_arn and "arn" not in name else name)
        key[name] = value
    return Query(key, id=id, lookup=kind.lookup_only)
