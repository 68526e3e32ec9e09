"""YAML with positions, schema, expressions and modules, turned into an immutable Tree."""
