"""One module for each kind of gateway. `docs/gateways.md` says how to add one."""
