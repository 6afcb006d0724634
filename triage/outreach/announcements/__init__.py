"""Groups of people, and the announcements that are sent to them. It uses no other app of `outreach`."""
