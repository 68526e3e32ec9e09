"""The table's types under real OpenTofu. `roots/by_hand.py` has the others."""

from tests.terraform.roots.proof import prove

IN_CI = "moto_services"


def test_a_root_is_found_again_and_comes_down(project, warm, tmp_path, monkeypatch):
    prove(IN_CI, project, warm, tmp_path, monkeypatch)
