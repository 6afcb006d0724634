"""Text-mining experiments: extract features, build a model, explore its errors, compare it with another."""
