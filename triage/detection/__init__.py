"""What is found in a message beside its category. It may use `governance` and every group below that."""
