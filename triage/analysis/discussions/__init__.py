"""Threads and regions of collaboration in group chats. It uses no other app of `analysis`."""
