"""Queues, lanes, decisions, outcomes and assignments. It uses no other app of `desk`."""
