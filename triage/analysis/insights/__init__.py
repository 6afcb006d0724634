"""Counts, trends, the map and the weekly report. It uses no other app of `analysis`."""
