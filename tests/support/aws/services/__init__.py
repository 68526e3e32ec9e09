"""What each family of services does that moto doesn't. Importing a module registers it with `conduct`."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
