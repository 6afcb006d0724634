"""The kinds of gateway, found without loading Django. An adapter's module is named after its kind."""

import pkgutil

from ingest import adapters

KINDS = [
    module.name
    for module in pkgutil.iter_modules(adapters.__path__)
    if module.name not in ("base", "registry")
]
