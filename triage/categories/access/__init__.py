"""Who may see what: the access rule, restrictions and masked numbers. It may use `matrix`."""
