"""The words that config has for what happens to an object that would be deleted."""

from __future__ import annotations

from typing import Literal

Deletion = Literal["if_empty", "force", "protect", "keep"]


Removal = Literal["if_empty", "force", "keep", "forget"]
