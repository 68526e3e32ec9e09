"""What a type has run on, for its reference page: from its case, and from the stand-ins that the layer has."""

from tests.support.aws import services  # noqa: F401
from tests.support.aws.cases import EMULATORS, case_of
from tests.support.aws.conduct import STAND_INS, action_of

_LINK = "(../aws-tests.md)"


def what_it_has_run_on(kind):
    if kind.lookup_only:
        return f"It has never run on real AWS, and as a lookup it has no [sweep]{_LINK}."
    case = case_of(kind.name)
    places = [name + (" (in part)" if case.lacks.get(name) else "") for name in EMULATORS if name in case.emulators]
    line = f"It is [tested]{_LINK} on {' and '.join(places)}, and has never run on real AWS."
    share = _share_stood_in_for(kind) if "moto" in case.emulators else None
    return f"{line} On moto, the tests' own layer has stand-ins for {share} of its calls." if share else line


def _share_stood_in_for(kind):
    """Of the calls to its own service, as its permissions name them."""
    needed = [*kind.permissions.read, *kind.permissions.write]
    prefixes = [action.partition(":")[0] for action in needed]
    service = max(prefixes, key=prefixes.count)
    own = {action for action in needed if action.startswith(f"{service}:")}
    played = {action_of(name) for name, hooks in STAND_INS.items() if hooks}
    if own <= played:
        return "all"
    return "most" if len(own & played) * 2 > len(own) else "some" if played.intersection(needed) else None
