"""Backing an installation up, and restoring it on either database."""
