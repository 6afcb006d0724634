"""Finding the place of a message, and editing places. It uses no other app of `detection`."""
