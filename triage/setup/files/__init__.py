"""Importing and exporting messages. It uses no other app of `setup`."""
