"""The screen, which tells sensitive reports from ordinary messages."""
