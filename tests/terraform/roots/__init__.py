"""Root modules with as many types as an emulator and the provider can manage together. Each includes `common/`."""

import pytest

pytest.register_assert_rewrite("tests.terraform.roots.proof")
