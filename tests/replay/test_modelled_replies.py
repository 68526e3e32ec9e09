"""No type's reads crash on replies that are made from botocore's models. It needs no recordings."""

import pytest

from gitstate_aws.catalog import AllTypes
from tests.replay.reads import read
from tests.replay.survey import modelled, outcomes


@pytest.mark.parametrize("kind", AllTypes(), ids=lambda kind: kind.name)
def test_no_read_crashes_on_an_object_with_every_member_or_with_only_its_ids_and_a_state(kind):
    crashes = {}
    for sample, outcome in outcomes(kind, modelled):
        for crash in outcome.crashes:
            if not crash.is_about_format:
                crashes.setdefault(str(crash), sample.source)
    assert not crashes, "\n".join(f"{crash}, given {source}" for crash, source in crashes.items())


def test_the_made_up_replies_lead_nearly_every_type_to_an_object():
    """Otherwise the test above would pass without having read much."""
    unreached = [kind.name for kind in AllTypes() if not read(kind).found]
    assert len(unreached) <= len(AllTypes()) / 5, unreached
