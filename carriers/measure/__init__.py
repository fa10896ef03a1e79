"""What a photo holds, and what a warp does to it."""
