"""What admins and experts set up and run. It may use `detection` and every group below that."""
