"""The set-up page, categories, keyword lists and spelling rules. In `setup` it may use `files`."""
