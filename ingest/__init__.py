"""The outside world: messages, senders, gateways, the outbox and files."""
