"""Text, JSON and graphs: each a rendering of the same Plan or Tree."""
