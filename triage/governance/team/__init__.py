"""Staff, their access, and the audit log. It uses no other app of `governance`."""
