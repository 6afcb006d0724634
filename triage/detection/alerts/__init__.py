"""Urgency scores, the rota and alerts. It uses no other app of `detection`."""
