"""Tells whether a reply answers its question, with no training for that question."""
