"""cuBLAS and cuBLASLt against NumPy."""

import itertools
from typing import Any

import numpy as np
from device import TYPES, Operand, assert_near, call, make, numbers, operated

HANDLE = make("cublasCreate_v2")
M, N, K = 5, 4, 3


def blas(name: str, *arguments: Any) -> None:
    call("cublas" + name, HANDLE, *arguments)


def vector(dtype: Any, count: int, step: int) -> Operand:
    return Operand(numbers(dtype, count), [step])


def pointers(batch: Operand) -> int:
    offsets = batch.steps[2] * batch.size * np.arange(batch.values.shape[2])
    return Operand(batch.address + offsets).address


def check_vectors(letter: str, dtype: Any) -> None:
    is_complex = letter in "CZ"
    real = np.finfo(dtype).dtype.type
    alpha, x = numbers(dtype), vector(dtype, 9, 2)
    sizes = abs(x.values.real) + abs(x.values.imag)
    for name in ("copy_v2", "axpy_v2", "axpy_v2_64"):
        y, adds = vector(dtype, 9, -3), name != "copy_v2"
        blas(letter + name, 9, *[alpha] * adds, *x.matrix, *y.matrix)
        y.holds(alpha * x.values + y.values if adds else x.values)
    y = vector(dtype, 9, 1)
    norm = {"C": "Sc", "Z": "Dz"}.get(letter, letter)
    dots = [("dotu", x.values @ y.values), ("dotc", np.vdot(x.values, y.values))]
    for name, result, more, answer in [
        (norm + "nrm2", real, (), np.linalg.norm(x.values)),
        (norm + "asum", real, (), sizes.sum()),
        (f"I{letter.lower()}amax", np.int32, (), sizes.argmax() + 1),
        (f"I{letter.lower()}amin", np.int32, (), sizes.argmin() + 1),
        *((letter + (dot if is_complex else "dot"), dtype, y.matrix, value) for dot, value in dots),
    ]:
        found = np.zeros(1, result)
        blas(name + "_v2", 9, *x.matrix, *more, found)
        assert_near(found, answer)
    blas(letter + "swap_v2", 9, *x.matrix, *y.matrix)
    blas(letter + "scal_v2", 9, alpha, *x.matrix)
    blas(letter + "rot_v2", 9, *x.matrix, *y.matrix, real(2), alpha)
    x.holds(2 * alpha * y.values + alpha * x.values)
    y.holds(2 * x.values - np.conj(alpha) * alpha * y.values)


def check_general(letter: str, dtype: Any, first: int, second: int) -> None:
    alpha, beta = numbers(dtype, 2)
    a = Operand(numbers(dtype, *((K, M) if first else (M, K)), 3))
    b = Operand(numbers(dtype, *((N, K) if second else (K, N)), 3))
    left, right = (
        [operated(op, it.values[..., i]) for i in range(3)] for op, it in ((first, a), (second, b))
    )
    products = np.stack([x @ y for x, y in zip(left, right, strict=True)], 2)
    for form in ("gemm_v2", "gemmBatched", "gemmStridedBatched"):
        c = Operand(numbers(dtype, M, N, 3))
        wanted = alpha * products + beta * c.values
        parts: Any = [(*it.matrix, it.steps[2]) for it in (a, b, c)]
        if form == "gemm_v2":
            parts, wanted[..., 1:] = [it.matrix for it in (a, b, c)], c.values[..., 1:]
        elif form == "gemmBatched":
            parts = [(pointers(it), it.steps[1]) for it in (a, b, c)]
        blas(letter + form, first, second, M, N, K, alpha, *parts[0], *parts[1], beta, *parts[2], 3)
        c.holds(wanted)

    x, y = vector(dtype, K, -2), vector(dtype, M, 3)
    blas(letter + "gemv_v2", first, *a.values.shape[:2], alpha, *a.matrix, *x.matrix, beta, *y.matrix)
    y.holds(alpha * left[0] @ x.values + beta * y.values)
    c = Operand(numbers(dtype, M, K))
    blas(letter + "geam", first, 0, M, K, alpha, *a.matrix, beta, *c.matrix, *c.matrix)
    c.holds(alpha * left[0] + beta * c.values)
    update = Operand(numbers(dtype, M, K))
    blas(
        letter + ("gerc_v2" if letter in "CZ" else "ger_v2"),
        M,
        K,
        alpha,
        *y.matrix,
        *x.matrix,
        *update.matrix,
    )
    update.holds(alpha * np.outer(y.read(), x.values.conj()) + update.values)
    for side, scales in enumerate((y, x)):
        blas(letter + "dgmm", side, M, K, *update.matrix, *scales.matrix, *c.matrix)
        c.holds(update.read() * (scales.read() if side else scales.read()[:, None]))


def check_halves(letter: str, dtype: Any, upper: int, side: int, operation: int) -> None:
    def half(matrix: Any, offset: int = 0) -> Any:
        return np.triu(matrix, offset) if upper else np.tril(matrix, -offset)

    def sided(square: Any, other: Any) -> Any:
        return other @ square if side else square @ other

    alpha, beta = numbers(dtype, 2)
    order = N if side else M
    a = Operand((numbers(dtype, order, order) + 12 * np.eye(order)).astype(dtype))
    b = Operand(numbers(dtype, M, N))
    for unit in (0, 1):
        triangle = operated(operation, half(a.values, unit) + unit * np.eye(order))
        c, x = Operand(b.values), vector(dtype, order, -2)
        blas(letter + "trmm_v2", side, upper, operation, unit, M, N, alpha, *a.matrix, *c.matrix, *c.matrix)
        c.holds(alpha * sided(triangle, b.values))
        blas(letter + "trsm_v2", side, upper, operation, unit, M, N, beta, *a.matrix, *c.matrix)
        c.holds(alpha * beta * b.values)
        blas(letter + "trmv_v2", upper, operation, unit, order, *a.matrix, *x.matrix)
        x.holds(triangle @ x.values)
        blas(letter + "trsv_v2", upper, operation, unit, order, *a.matrix, *x.matrix)
        x.holds(x.values)

    kind, flip = ("he", 2) if operation == 2 and letter in "CZ" else ("sy", 1)
    diagonal = np.diag(a.values.diagonal().real if flip == 2 else a.values.diagonal())
    whole = half(a.values, 1) + diagonal + operated(flip, half(a.values, 1))
    c, x, y = Operand(numbers(dtype, M, N)), vector(dtype, order, 2), vector(dtype, order, 1)
    blas(f"{letter}{kind}mm_v2", side, upper, M, N, alpha, *a.matrix, *b.matrix, beta, *c.matrix)
    c.holds(alpha * sided(whole, b.values) + beta * c.values)
    blas(f"{letter}{kind}mv_v2", upper, order, alpha, *a.matrix, *x.matrix, beta, *y.matrix)
    y.holds(alpha * whole @ x.values + beta * y.values)
    if flip == 2:
        alpha, beta = alpha.real, beta.real
    factor = operated(flip * side, b.values)
    blas(f"{letter}{kind}rk_v2", upper, flip * side, *factor.shape, alpha, *b.matrix, beta, *a.matrix)
    blas(f"{letter}{kind}r_v2", upper, order, alpha, *x.matrix, *a.matrix)
    both = np.column_stack([factor, x.values])
    updated = half(alpha * both @ operated(flip, both) + beta * whole) + a.values - half(a.values)
    a.holds(a.values if (alpha, beta) == (0, 1) else updated)

    weight, other, target = dtype(1.5 - 2j if letter in "CZ" else 1.5), Operand(c.values), Operand(a.values)
    front = (upper, flip * side, *factor.shape)
    blas(f"{letter}{kind}r2k_v2", *front, weight, *b.matrix, *other.matrix, beta, *target.matrix)
    blas(f"{letter}{kind}r2_v2", upper, order, weight, *x.matrix, *y.matrix, *target.matrix)
    blas(f"{letter}{kind}rkx", *front, dtype(2), *b.matrix, *b.matrix, type(beta)(1), *target.matrix)
    term = weight * both @ operated(flip, np.column_stack([operated(flip * side, other.values), y.read()]))
    total = term + operated(flip, term) + beta * whole + 2 * factor @ operated(flip, factor)
    target.holds(half(total) + a.values - half(a.values))


def check_factorisation(letter: str, dtype: Any) -> None:
    a = Operand(numbers(dtype, N, N, 2) * np.array([1, 0], dtype))
    pivots, info = Operand(np.zeros(2 * N, np.int32)), Operand(np.ones(2, np.int32))
    blas(letter + "getrfBatched", N, pointers(a), a.steps[1], pivots.address, info.address, 2)
    factors, rows = a.read()[..., 0], a.values[..., 0].copy()
    for row, pivot in enumerate(pivots.read()[:N]):
        rows[[row, pivot - 1]] = rows[[pivot - 1, row]]
    assert_near(((np.tril(factors, -1) + np.eye(N)) @ np.triu(factors)).astype(dtype), rows)
    assert abs(np.tril(factors, -1)).max() < 1.5 and info.read()[1] == 1


def check_mixed(given: Any, result: Any, scale: Any, compute: int) -> None:
    a, b = Operand(numbers(given, M, K), [1, 8]), Operand(numbers(given, K, N), [1, 4])
    c = Operand(numbers(result, M, N))
    typed = [(it.address, TYPES[it.values.dtype.name], it.steps[1]) for it in (a, b, c)]
    factors = Operand(np.array([2, -3], scale))
    blas("SetPointerMode_v2", 1)
    alpha, beta = factors.address, factors.address + factors.size
    blas("GemmEx", 0, 0, M, N, K, alpha, *typed[0], *typed[1], beta, *typed[2], compute, -1)
    blas("SetPointerMode_v2", 0)
    c.holds(2 * a.values.astype(float) @ b.values - 3 * c.values)


def check_epilogues() -> None:
    def gelu(x: Any) -> Any:
        return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2

    def layout(it: Operand) -> int:
        made = make("cublasLtMatrixLayoutCreate", 0, *it.values.shape, max(it.steps))
        call("cublasLtMatrixLayoutSetAttribute", made, 1, np.int32(it.steps[1] == 1), 4)
        return made

    a, b = Operand(numbers(np.float32, K, M)), Operand(numbers(np.float32, K, N), [N + 1, 1])
    c, d, kept = (Operand(numbers(np.float32, M, N)) for _ in range(3))
    bias = vector(np.float32, M, 1)
    plain = (a.values.T @ b.values / 4 + c.values).astype(float)
    biased = plain + bias.values[:, None]
    slope = (gelu(biased + 1e-6) - gelu(biased - 1e-6)) / 2e-6
    for epilogue, wanted in [
        (1, plain),
        (4, biased),
        (6, biased.clip(0)),
        (164, gelu(biased)),
        (192, plain * slope),
    ]:
        operation = make("cublasLtMatmulDescCreate", 68, 0)
        small = [(3, 1), (7, epilogue)]
        large = [(8, bias.address)] if epilogue & 4 else []
        large += [(11, kept.address), (12, kept.steps[1])] if epilogue & 128 else []
        for size, attributes in ((4, small), (8, large)):
            for attribute, value in attributes:
                call("cublasLtMatmulDescSetAttribute", operation, attribute, np.int64(value), size)
        left, right, addend, result = ((it.address, layout(it)) for it in (a, b, c, d))
        call(
            "cublasLtMatmul",
            HANDLE,
            operation,
            np.float32(0.25),
            *left,
            *right,
            np.float32(1),
            *addend,
            *result,
            0,
            0,
            0,
            0,
        )
        d.holds(wanted)


for LETTER, DTYPE in zip("SDCZ", (np.float32, np.float64, np.complex64, np.complex128), strict=True):
    check_vectors(LETTER, DTYPE)
    check_factorisation(LETTER, DTYPE)
    for choices in itertools.product(range(3), range(3)):
        check_general(LETTER, DTYPE, *choices)
    for more_choices in itertools.product(range(2), range(2), range(3)):
        check_halves(LETTER, DTYPE, *more_choices)
check_mixed(np.float16, np.float16, np.float16, 64)
check_mixed(np.float16, np.float32, np.float32, 68)
check_mixed(np.int8, np.int32, np.int32, 72)
check_epilogues()
print("ok")
