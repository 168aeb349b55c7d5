"""Adjusts packages as they are imported, so that their kernels can be checked.

Every Python under `assay run` loads this, so it imports little until a package needs it.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def load_libraries() -> None:
    """NVIDIA's loader prefers its wheels to the search path, but takes a library that is already loaded."""
    import ctypes

    ctypes.CDLL(os.path.join(os.path.dirname(__file__), "..", "libassay-cuda.so"))


def defaults(**variables: str) -> Callable[[], None]:
    def apply() -> None:
        for name, value in variables.items():
            os.environ.setdefault(name, value)

    return apply


def give_numba_lines(compiler: Any) -> None:
    """Line tables change no code, unlike NUMBA_CUDA_DEBUGINFO."""
    import functools

    compile_cuda = compiler.compile_cuda

    @functools.wraps(compile_cuda)
    def with_lines(*arguments: Any, **options: Any) -> Any:
        if "lineinfo" in options and not options.get("debug"):
            options["lineinfo"] = True
        return compile_cuda(*arguments, **options)

    compiler.compile_cuda = with_lines


class NoPool:
    """Stands in for the pools of PyCUDA and PyOpenCL, which round sizes up and hand memory out again."""

    held_blocks = active_blocks = managed_bytes = active_bytes = 0

    def __init__(self, allocator: Callable[[int], Any], *_: Any, **__: Any) -> None:
        self.allocator = allocator

    def allocate(self, size: int) -> Any:
        return self.allocator(size)

    __call__ = allocate

    def free_held(self) -> None:
        """It holds nothing."""

    stop_holding = free_held

    @staticmethod
    def bin_number(size: int) -> int:
        """Each size has a bin of its own. As in a real pool, no bin is empty."""
        return max(size, 1)

    alloc_size = bin_number


def create_pycuda_cache() -> None:
    if "PYCUDA_CACHE_DIR" in os.environ:
        os.makedirs(os.environ["PYCUDA_CACHE_DIR"], exist_ok=True)


def drop_pycuda_pool(tools: Any) -> None:
    class DeviceMemoryPool(NoPool):
        def __init__(self) -> None:
            super().__init__(lambda size: sys.modules["pycuda.driver"].mem_alloc(max(size, 1)))

    tools.DeviceMemoryPool = DeviceMemoryPool


def drop_pyopencl_pool(tools: Any) -> None:
    tools.MemoryPool = tools.SVMPool = NoPool


def drop_cupy_pools(cupy: Any) -> None:
    cupy.cuda.set_allocator(None)
    cupy.cuda.set_pinned_memory_allocator(None)


def find_cupy_runtime(name: str) -> ModuleSpec | None:
    import importlib.util

    import assay_cupy

    path = assay_cupy.built_module()
    if path and not path.exists():
        raise ImportError("CuPy holds NVIDIA's CUDA runtime; first run `assay env python -m assay_cupy`")
    return importlib.util.spec_from_file_location(name, path) if path else None


def for_triton(function: str) -> Callable[[Any], None]:
    return lambda module: getattr(__import__("assay_triton"), function)(module)


BEFORE: dict[str, Callable[[], None]] = {
    "cuda.pathfinder": load_libraries,
    "cupy": defaults(CUPY_ACCELERATORS=""),  # they are prebuilt by nvcc
    "pycuda.compiler": create_pycuda_cache,
    "tinygrad": defaults(LRU="0", NO_MEMORY_PLANNER="1"),  # these pool memory, and pack buffers into one
}
AFTER: dict[str, Callable[[Any], None]] = {
    "cupy": drop_cupy_pools,
    "numba.cuda.compiler": give_numba_lines,
    "pycuda.tools": drop_pycuda_pool,
    "pyopencl.tools": drop_pyopencl_pool,
    "torch.cuda": for_triton("hide_device"),
    "triton.backends.nvidia.compiler": for_triton("name_parameters"),
    "triton.backends.nvidia.driver": for_triton("adapt_driver"),
}


class Loader:
    """Leaves the module with its own loader."""

    def __init__(self, spec: ModuleSpec) -> None:
        self.spec = spec
        self.loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self.spec.loader = self.loader
        if self.spec.name in BEFORE:
            BEFORE[self.spec.name]()
        self.loader.exec_module(module)
        if self.spec.name in AFTER:
            AFTER[self.spec.name](module)


class Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "cupy_backends.cuda.api.runtime":
            return find_cupy_runtime(name)
        if name not in BEFORE and name not in AFTER:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                # Another finder may have come back through this one.
                if spec.loader and not isinstance(spec.loader, Loader):
                    spec.loader = Loader(spec)  # type: ignore[assignment]
                return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, Finder())
