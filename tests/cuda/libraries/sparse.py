"""cuSPARSE against NumPy's dense products."""

import itertools
from typing import Any

import numpy as np
from device import RANDOM, TYPES, Operand, call, make, numbers, operated

HANDLE, AREA = make("cusparseCreate"), make("cudaMalloc", 1 << 20)


def compress(matrix: Any, form: str, index: Any, base: int) -> list[Any]:
    stored = matrix.T if form == "Csc" else matrix
    outer, inner = np.nonzero(stored)
    values = stored[outer, inner]
    if form != "Coo":
        outer = np.searchsorted(outer, range(len(stored) + 1))
    return [(outer + base).astype(index), (inner + base).astype(index), values]


def sparse(matrix: Any, form: str, index: Any, base: int) -> tuple[int, list[Operand]]:
    parts = [Operand(part) for part in compress(matrix, form, index, base)]
    widths = [2 if index == np.int32 else 3] * (1 if form == "Coo" else 2)
    sizes = (*matrix.shape, parts[2].count)
    return make(
        "cusparseCreate" + form,
        *sizes,
        *(it.address for it in parts),
        *widths,
        base,
        TYPES[matrix.dtype.name],
    ), parts


def dense(values: Any, by_rows: bool) -> tuple[int, Operand]:
    it = Operand(values, [values.shape[1] + 1, 1] if by_rows else None)
    return make(
        "cusparseCreateDnMat", *values.shape, max(it.steps), it.address, TYPES[values.dtype.name], 1 + by_rows
    ), it


def scattered(dtype: Any, rows: int, columns: int) -> Any:
    matrix = (numbers(dtype, rows, columns) + 4) * (RANDOM.random((rows, columns)) < 0.4)
    matrix[1] = 0
    return matrix.astype(dtype)


def check(dtype: Any, index: Any, base: int, form: str, operation: int) -> None:
    alpha, beta = numbers(dtype, 2)
    code, by_rows, matrix = TYPES[np.dtype(dtype).name], base == 1, scattered(dtype, 6, 7)
    a, _ = sparse(matrix, form, index, base)
    applied = operated(operation, matrix)
    rows, columns = applied.shape
    x, y = Operand(numbers(dtype, columns)), Operand(numbers(dtype, rows))
    given, result = (make("cusparseCreateDnVec", it.count, it.address, code) for it in (x, y))
    call("cusparseSpMV", HANDLE, operation, alpha, a, given, beta, result, code, 0, AREA)
    y.holds(alpha * applied @ x.values + beta * y.values)
    (given, b), (result, c) = (
        dense(numbers(dtype, 3, columns), by_rows),
        dense(numbers(dtype, rows, 3), by_rows),
    )
    call("cusparseSpMM", HANDLE, operation, 1, alpha, a, given, beta, result, code, 0, AREA)
    c.holds(alpha * applied @ b.values.T + beta * c.values)

    (left, b), (right, c) = dense(numbers(dtype, 6, 3), by_rows), dense(numbers(dtype, 3, 7), by_rows)
    wanted = matrix
    if form == "Csr":
        call("cusparseSDDMM", HANDLE, 0, 0, alpha, left, right, beta, a, code, 0, AREA)
        wanted = alpha * b.values @ c.values * (matrix != 0) + beta * matrix
    result, whole = dense(numbers(dtype, 6, 7), by_rows)
    call("cusparseSparseToDense", HANDLE, a, result, 0, AREA)
    whole.holds(wanted)


def check_two_sparse(base: int) -> None:
    left, right = scattered(np.float32, 6, 7), scattered(np.float32, 7, 5)
    (a, _), (b, _) = (sparse(matrix, "Csr", np.int32, base) for matrix in (left, right))
    c, product = (
        make("cusparseCreateCsr", 6, 5, 0, 0, 0, 0, 2, 2, base, 0),
        make("cusparseSpGEMM_createDescr"),
    )
    common = (HANDLE, 0, 0, np.float32(2), a, b, np.float32(0), c, 0, 0, product)
    size = np.zeros(1, np.int64)
    for step in ("workEstimation", "compute"):
        call("cusparseSpGEMM_" + step, *common, size, 0)
        call("cusparseSpGEMM_" + step, *common, size, make("cudaMalloc", int(size[0])))
    call("cusparseSpMatGetSize", c, size, size, size)
    wanted = compress(2 * left @ right, "Csr", np.int32, base)
    assert size[0] == len(wanted[2])
    found = [Operand(0 * part) for part in wanted]
    call("cusparseCsrSetPointers", c, *(it.address for it in found))
    call("cusparseSpGEMM_copy", *common)
    for it, part in zip(found, wanted, strict=True):
        it.holds(part)


for FORM, OPERATION in itertools.product(("Csr", "Csc", "Coo"), range(3)):
    check(np.float32, np.int32, 0, FORM, min(OPERATION, 1))
    check(np.complex128, np.int64, 1, FORM, OPERATION)
check_two_sparse(0)
check_two_sparse(1)
print("ok")
