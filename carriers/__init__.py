"""Fit an image to a new shape. A carrier plans a warp; one renderer draws it and one measure judges it."""

import lazy_loader

# Names load on first use, from the list in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
