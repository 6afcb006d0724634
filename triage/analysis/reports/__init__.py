"""What leaves the product: the weekly report with its quotes, and tidy tables for other tools."""
