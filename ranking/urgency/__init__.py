"""Scores urgency and chooses its threshold. It may import `lexicons` and `ranking`, but not scikit-learn."""
