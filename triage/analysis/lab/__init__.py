"""Text-mining experiments on messages and on uploaded tables. It uses no other app of `analysis`."""
