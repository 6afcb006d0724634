"""Samples that show what the queues miss. In `desk` it may use `inbox`."""
