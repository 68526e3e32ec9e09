"""The table's types under real OpenTofu. `roots/by_hand.py` has the others."""

import pytest

from tests.terraform.roots.proof import prove

IN_CI = "moto_services"
LONG = ("moto_listed", "ministack_listed")


def test_a_root_is_found_again_and_comes_down(project, warm, tmp_path, monkeypatch):
    prove(IN_CI, project, warm, tmp_path, monkeypatch)


@pytest.mark.long
@pytest.mark.parametrize("root", LONG)
def test_a_root_of_listed_types_is_found_again_and_comes_down(root, project, warm, request, tmp_path, monkeypatch):
    if root.startswith("ministack"):
        request.getfixturevalue("ministack")
    prove(root, project, warm, tmp_path, monkeypatch)
