"""Assess, compare and rate retargeting methods."""
