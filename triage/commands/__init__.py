"""One module for each command.

A module's docstring is its help. It defines `add_arguments(parser)` and `run(options)`, and sets
`USES_DATABASE = True` to find Django set up and the database migrated. Slow imports go inside `run`,
so that `--help` answers at once.
"""
