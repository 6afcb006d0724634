"""Figures for Prometheus. It uses no other app of `setup`."""
