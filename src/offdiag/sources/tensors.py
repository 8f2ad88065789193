"""PyTorch, JAX and CuPy arrays, recognised without importing their libraries."""

import sys
from typing import Any

import numpy as np

from offdiag.arrays import Array

_LIBRARIES = {"torch": "torch", "jax": "jax", "jaxlib": "jax", "cupy": "cupy"}
_known: dict[type, str | None] = {}


def tensor_library(value: object) -> str | None:
    kind = type(value)
    if kind not in _known:
        packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
        _known[kind] = (
            next((_LIBRARIES[name] for name in packages if name in _LIBRARIES), None)
            if hasattr(kind, "shape")
            else None
        )
    return _known[kind]


def is_on_device(value: Any) -> bool:
    """Whether it lies on a GPU or another accelerator."""
    library = tensor_library(value)
    if library == "jax":
        return any(device.platform != "cpu" for device in value.devices())
    return library == "cupy" or (library == "torch" and not value.is_cpu)


def host_view(value: Any) -> Array | None:
    """An array or tensor in host memory as a NumPy array, without a copy; None for anything else."""
    if type(value) is np.ndarray:
        return value
    if tensor_library(value) == "torch":
        try:
            return value.numpy()  # type: ignore[no-any-return]
        except (TypeError, RuntimeError):  # it is on a GPU, or has a gradient or a dtype that NumPy lacks
            return None
    return to_host(value) if tensor_library(value) and not is_on_device(value) else None


def to_host(tensor: Any) -> Array:
    """Floats that NumPy lacks, such as bfloat16, become float32, which holds them exactly."""
    library = tensor_library(tensor)
    if library == "torch":
        torch = sys.modules["torch"]
        tensor = tensor if tensor.layout == torch.strided else tensor.to_dense()
        foreign = tensor.is_floating_point() and tensor.dtype not in (torch.float16, torch.float32, torch.float64)
        return np.asarray((tensor.float() if foreign else tensor).numpy(force=True))
    array = np.asarray(tensor.get() if library == "cupy" else tensor)
    return array.astype(np.float32) if array.dtype.kind == "V" else array
