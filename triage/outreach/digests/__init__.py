"""Regular summaries for district officers. In `outreach` it may use `announcements`."""
