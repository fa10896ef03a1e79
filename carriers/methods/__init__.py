"""The carriers, one in each file."""
