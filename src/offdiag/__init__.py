"""What your classifier or clustering gets wrong, how sure you can be, and what to do about it."""

import lazy_loader

# Each name is loaded on first use, so that the command can take charge of Ctrl-C before NumPy loads.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.2.0"
