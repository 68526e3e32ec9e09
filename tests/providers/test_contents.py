"""Each of our types says what its data is. A third party's need not."""

import pytest

from gitstate.live.client import implements
from gitstate_aws.provider import AwsProvider
from gitstate_aws.resource import AwsResource
from gitstate_kubernetes.provider import KubernetesProvider
from gitstate_postgres.provider import PostgresProvider
from gitstate_postgres.resource import PostgresType


@pytest.mark.parametrize("provider", [AwsProvider, KubernetesProvider, PostgresProvider])
def test_every_type_says_what_a_delete_would_lose(provider):
    assert [kind.name for kind in provider.types if not implements(kind, "contents")] == []


def test_no_base_class_says_it_for_all():
    assert not implements(AwsResource, "contents") and not implements(PostgresType, "contents")
