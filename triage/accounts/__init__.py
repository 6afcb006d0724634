"""Users, logging in, tokens and writing the audit log. It may use only `core`."""
