"""What your classifier or clustering gets wrong, how sure you can be, and what to do about it."""

import importlib

TYPE_CHECKING = False  # importing `typing` takes longer than the rest of this file
if TYPE_CHECKING:
    from offdiag.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The names are loaded on first use, so that the command can take charge of Ctrl-C before NumPy loads."""
        if name == "__all__" or not name.startswith("_"):
            public = importlib.import_module("offdiag.public")
            globals().update({each: getattr(public, each) for each in ("__all__", *public.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'offdiag' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})


__version__ = "0.1.0"
