"""Finds replies and stretches of collaboration in a group chat. It may import `lexicons`."""
