"""Numbers: models, ranking and evaluation. No Django."""
