"""An object with neither a mark nor a parent is ours only by the record. A stranger's is never changed or deleted."""

import pytest

from gitstate.sdk import Marking
from gitstate.sdk.testing.metadata import example_of
from gitstate_aws import AwsProvider
from tests.providers.aws.scenario import header

pytestmark = pytest.mark.slow

ALONE = [kind for kind in AwsProvider.types if kind.marking is Marking.NEVER and not kind.parent_fields]


def test_anothers_is_a_conflict_even_if_it_is_equal(aws, project):
    resources = {}
    for kind in ALONE:
        resources |= example_of(kind)
    names = {kind.name for kind in ALONE}
    project.apply(resources)
    project.run("forget", "shop/default", "--yes")
    project.commit(resources, header=header("region: us-east-1").replace("shop", "other"))
    aws.clear()
    refused = project.reconcile(status=1).document["diagnostics"]
    conflicts = {each["address"] for each in refused if each["code"] == "conflict"}
    alone = {address for address, each in resources.items() if each["type"] in names and "${{" not in str(each)}
    assert len(alone) > 5 and conflicts >= alone
    assert aws.writes == []
