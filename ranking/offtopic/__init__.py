"""Tells whether a reply answers its question. It may import `lexicons`, `ranking` and scikit-learn."""
