"""The addresses that an instance has had, by the code's `moved` blocks. A value is derived from the first."""

from __future__ import annotations

import json

from gitstate.config.terraform.code import Code
from gitstate.terraform.process.addresses import steps_of
from gitstate.terraform.rebuild.renames import Move, Steps, after_move, moves_in


def plain(address: str) -> str:
    return _text(steps_of(address))


def keys_in(address: str) -> list[int | str]:
    return [step.key for step in steps_of(address) if step.key not in (None, 0)]


def former(code: Code, address: str) -> list[str]:
    """From its own to its first, each `plain`."""
    chain, back = [steps_of(address)], [Move(each.within, each.target, each.origin) for each in moves_in(code)]
    back.sort(key=lambda move: -len(move.within))  # a module's own apply only while it has today's name
    for _ in back:
        before = (steps for move in back if (steps := after_move(chain[-1], move)) and steps not in chain)
        if (steps := next(before, None)) is None:
            break
        chain.append(steps)
    return list(dict.fromkeys(map(_text, chain)))


def moves_about(code: Code, block: str) -> tuple[list[Move], list[str]]:
    """Those that may bear on a block's instances, or on those in a module, and the names that it has had."""
    names, found, moves = [block], [], moves_in(code)
    for name in names:
        for move in moves:
            old, new = (".".join([*move.within, *(step.name for step in end)]) for end in (move.origin, move.target))
            if move not in found and (f"{name}.".startswith(f"{new}.") or new.startswith(f"{name}.")):
                found.append(move)
                names.append(old + name[len(new) :])
    return sorted(found, key=repr), names


def _text(steps: Steps) -> str:
    """Without `[0]`, since adding `count = 1` to a block moves its instance."""
    keys = ("" if key in (None, 0) else f"[{json.dumps(key, ensure_ascii=False)}]" for _, key in steps)
    return ".".join(step.name + key for step, key in zip(steps, keys, strict=True))
