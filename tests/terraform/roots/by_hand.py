"""The roots that CI has no time for: `pytest tests/terraform/roots/by_hand.py`.

Each takes a minute or two of CPU. In the slow ones, the provider also sleeps for up to ten minutes at a time.
"""

import pytest

from tests.terraform.roots.proof import ROOTS, prove
from tests.terraform.test_types import IN_CI, LONG


@pytest.mark.parametrize("root", sorted(ROOTS.keys() - {IN_CI, *LONG}))
def test_a_root_is_found_again_and_comes_down(root, project, warm, request, tmp_path, monkeypatch):
    if root.startswith("ministack"):
        request.getfixturevalue("ministack")
    prove(root, project, warm, tmp_path, monkeypatch)
