"""Comparing, completing and hiding values. Nothing here reads git or calls an API."""
