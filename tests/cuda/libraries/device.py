"""Calls of the toolkit's libraries on NumPy arrays, which are copied to the device and back.
With CUDA_HOME at NVIDIA's toolkit, the scripts here try its libraries on a GPU."""

import ctypes
import os
from typing import Any

import numpy as np

for NAME in ("cudart", "cublasLt", "cublas", "cufft", "cusparse"):
    ctypes.CDLL(f"{os.environ['CUDA_HOME']}/lib64/lib{NAME}.so", ctypes.RTLD_GLOBAL)
LIBRARY = ctypes.CDLL(None)
RANDOM = np.random.default_rng(1)
TYPES = {"float32": 0, "float64": 1, "float16": 2, "int8": 3, "complex64": 4, "complex128": 5, "int32": 10}


def call(name: str, *arguments: Any) -> None:
    """A whole number goes as 64 bits, and a NumPy scalar by address."""
    passed = [
        ctypes.c_int64(value) if isinstance(value, int)
        else np.array(value).ctypes if isinstance(value, np.generic)
        else value.ctypes if isinstance(value, np.ndarray)
        else value
        for value in arguments
    ]  # fmt: skip
    status = getattr(LIBRARY, name)(*passed)
    assert status == 0, f"{name} gave {status}"


def make(name: str, *arguments: Any) -> int:
    made = ctypes.c_int64()
    call(name, ctypes.byref(made), *arguments)
    return made.value


def numbers(dtype: Any, *shape: int) -> Any:
    """Small whole numbers, so that products are exact."""
    values = RANDOM.integers(-3, 4, shape)
    is_complex = np.dtype(dtype).kind == "c"
    return (values + 1j * RANDOM.integers(-3, 4, shape) if is_complex else values).astype(dtype)[()]


class Operand:
    """An array on the device with the given steps, in elements, and nothing written in its gaps."""

    def __init__(self, values: Any, steps: Any = None) -> None:
        self.values = np.asarray(values)
        if steps is None:  # by columns, with a gap of 2 after each
            steps = np.cumprod([1, *(size + 2 for size in self.values.shape[:-1])])
        self.steps = [int(step) for step in steps]
        places = np.tensordot(self.steps, np.indices(self.values.shape), 1)
        self.places = places - places.min()
        self.size = self.values.itemsize
        self.count = int(self.places.max()) + 1
        self.address = make("cudaMalloc", self.count * self.size)
        for place, value in zip(self.places.flat, self.values.flat, strict=True):
            call("cudaMemcpy", self.address + int(place) * self.size, value, self.size, 1)
        self.matrix = (self.address, self.steps[min(1, len(self.steps) - 1)])

    def read(self) -> Any:
        found = np.empty(self.values.size, self.values.dtype)
        for i, place in enumerate(self.places.flat):
            call("cudaMemcpy", found[i:], self.address + int(place) * self.size, self.size, 2)
        return found.reshape(self.values.shape)

    def holds(self, wanted: Any) -> None:
        assert_near(self.read(), wanted)


def assert_near(found: Any, wanted: Any) -> None:
    slack = 20 * np.finfo(found.dtype).eps * np.abs(wanted).max() if found.dtype.kind in "fc" else 0
    np.testing.assert_allclose(found, wanted, rtol=0, atol=slack / 20 if found.itemsize == 2 else slack)


def operated(operation: int, matrix: Any) -> Any:
    return [matrix, matrix.T, matrix.conj().T][operation]
