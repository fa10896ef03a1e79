"""Fonts, the setting of type, and dates in words."""
