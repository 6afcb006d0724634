"""The team board: who has which cases, and how quickly they answer. It uses no other app of `analysis`."""
