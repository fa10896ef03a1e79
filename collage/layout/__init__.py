"""Partition the canvas and give each photo a cell. Geometry and loss curves only, no pixels."""
