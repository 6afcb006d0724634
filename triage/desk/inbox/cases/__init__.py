"""Cases: which messages belong together, who owns them, and what they need."""
