"""YAML as data that knows its lines."""
