"""From a text to its stored words, and spelling rules. It may use the rest of `categories`."""
