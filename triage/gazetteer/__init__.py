"""The tables of places and their names. It may use only `core`."""
