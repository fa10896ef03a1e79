"""Find, decode and score photos, and cache the results."""
