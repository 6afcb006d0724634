"""Finds who replied to whom in a group chat, and the stretches where people worked together."""
