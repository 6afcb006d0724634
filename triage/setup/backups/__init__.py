"""Making and restoring backups. It uses no other app of `setup`."""
