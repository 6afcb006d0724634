"""The daily work on messages. It may use `categories` and everything below that."""
