"""Pages of items, and how photos come to lie on them."""
