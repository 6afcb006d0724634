"""Runs and compares text-mining experiments. It may import `lexicons`, `ranking` and scikit-learn."""
