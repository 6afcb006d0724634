"""The pages and endpoints of the screen for sensitive reports. Its rules are in `categories`."""
