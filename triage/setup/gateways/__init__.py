"""The pages and jobs of gateways and the outbox. It uses no other app of `setup`."""
