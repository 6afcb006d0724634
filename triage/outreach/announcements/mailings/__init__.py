"""Sending to many people, and the account of it. Announcements, polls and digests share both."""
