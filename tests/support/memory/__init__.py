"""A provider whose cloud is a dictionary. With this folder on the path, its entry point is found like any other."""
