"""Photo collages that keep what matters in every photo."""

import lazy_loader

# Names load on first use, from the list in __init__.pyi, so that `collage --help` imports no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
