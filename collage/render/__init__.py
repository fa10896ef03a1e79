"""Draw a page, and encode it."""
