"""Every message's words and states as arrays, which follow the database. It uses only the app's models."""
