"""Seam carving, least squares on a mesh, and minimum cuts."""
