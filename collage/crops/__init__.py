"""Fit single photos to new sizes: one at a time, or folders of them to several sizes."""
