"""Who may do what, and how long data is kept. It may use `desk` and everything below that."""
