"""Samples, for estimates of counts and of what the queues miss. In `desk` it may use `inbox`."""
