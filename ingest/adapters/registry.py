import pkgutil
from importlib import import_module

from ingest import adapters
from ingest.adapters.base import Adapter
from ingest.models import Gateway

# A module's name is its kind.
ADAPTERS: dict[str, type[Adapter]] = {
    module.name: import_module(f"{adapters.__name__}.{module.name}").ADAPTER
    for module in pkgutil.iter_modules(adapters.__path__)
    if module.name not in ("base", "registry")
}


def adapter_for(gateway: Gateway) -> Adapter:
    return ADAPTERS[gateway.kind](gateway)
