from importlib import import_module

from ingest.adapter_kinds import KINDS
from ingest.adapters.base import Adapter
from ingest.models import Gateway

ADAPTERS: dict[str, type[Adapter]] = {kind: import_module(f"{__package__}.{kind}").ADAPTER for kind in KINDS}


def adapter_for(gateway: Gateway) -> Adapter:
    return ADAPTERS[gateway.kind](gateway)
