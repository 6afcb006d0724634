class InputError(ValueError):
    """A user's mistake. Its text is one clear line, shown as it is by pages, the API and commands."""
