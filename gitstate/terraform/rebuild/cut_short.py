"""An object whose create was killed between two calls, in a way that no plan shows. Terraform would have tainted it."""

from __future__ import annotations

from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.past import PastObjects


def is_cut_short(match: Match, head: Evaluation, past: PastObjects) -> bool:
    """Terraform begins nothing that depends on an object before its create has ended."""
    row, block = match.search.rule.row, match.instance.block
    if not (row and row.is_unfinished(match.definition.block.written, match.live) and past.is_only_attempted(match)):
        return False
    dependents = (each for each in head.matches.values() if block in head.code.dependencies(each.instance.block))
    return not any(match.live.id in str(each.instance.attributes) for each in dependents)
