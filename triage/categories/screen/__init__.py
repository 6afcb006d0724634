"""Holding messages for a keyword or a suspicion. It may use the rest of `categories`."""
