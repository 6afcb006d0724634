"""The ordered steps that each new message and translation goes through. It may use every app."""
