"""Opening the pictures, voice notes and positions that came with messages."""
