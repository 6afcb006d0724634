"""Figures and experiments on stored messages. It may use `setup` and every group below that."""
