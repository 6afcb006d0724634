"""The models that score messages, and their evaluation. It may import `lexicons`, but not Django."""
