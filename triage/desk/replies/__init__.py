"""Replies, their templates and automatic acknowledgements. In `desk` it may use `inbox`."""
