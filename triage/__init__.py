"""The product that staff use."""
