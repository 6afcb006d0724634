"""Questions that are texted to a group, and their answers. In `outreach` it may use `announcements`."""
