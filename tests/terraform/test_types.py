"""The table's types under real OpenTofu.

Each root takes a minute or two of CPU. In the slow ones, the provider also sleeps for up to ten minutes at a time.
"""

import pytest

from tests.terraform.roots.proof import ROOTS, prove

IN_CI = "moto_services"


@pytest.mark.parametrize("root", [pytest.param(each, marks=[pytest.mark.long] * (each != IN_CI)) for each in ROOTS])
def test_a_root_is_found_again_and_comes_down(root, project, warm, request, tmp_path, monkeypatch):
    if root.startswith("ministack"):
        request.getfixturevalue("ministack")
    prove(root, project, warm, tmp_path, monkeypatch)
