"""Words: tokenising, normalising and matching. No Django."""
