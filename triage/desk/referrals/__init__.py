"""Handing a case to a partner agency. In `desk` it may use `inbox`."""
