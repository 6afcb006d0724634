"""Erasure, retention, redaction and the rules about senders. In `governance` it may use `team`."""
