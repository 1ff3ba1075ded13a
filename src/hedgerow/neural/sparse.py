"""A constant sparse matrix whose product with a tensor is fast in the forward and the backward pass."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from hedgerow.core.array_types import SparseArray
from hedgerow.neural.segments import sum_segments


class _CompressedLayout(NamedTuple):
    """CSR arrays, and for each of their entries its index in ``SparseMatrix.values``."""

    indptr: Tensor
    indices: Tensor
    value_indices: Tensor


@dataclass(frozen=True)
class SparseMatrix:
    """The entries ``values[i]`` at ``(rows[i], columns[i])``, in float32. No gradient flows to the values.

    It is stored in CSR and in CSC order, so new values, such as a mask, need no sorting. With B the
    incidence matrix, ``B.T.normalize_rows() @ X`` averages over each edge's members.

    Examples
    --------
    >>> B = SparseMatrix.from_scipy(sparse.csr_array([[1, 0], [1, 1]]), torch.device("cpu"))
    >>> (B.T.normalize_rows() @ torch.tensor([[2.0], [4.0]])).tolist()
    [[3.0], [4.0]]
    """

    values: Tensor
    rows: Tensor
    columns: Tensor
    by_row: _CompressedLayout
    by_column: _CompressedLayout

    @classmethod
    def from_scipy(cls, matrix: SparseArray, device: torch.device) -> SparseMatrix:
        """Copy a SciPy sparse array to a device."""

        def copy_indices(array: Any) -> Tensor:
            return torch.tensor(array, dtype=torch.int64, device=device)

        csr = sparse.csr_array(matrix)
        value_indices = np.arange(csr.nnz)
        csc = sparse.csr_array((value_indices, csr.indices, csr.indptr), shape=csr.shape).tocsc()
        by_row = _CompressedLayout(
            copy_indices(csr.indptr), copy_indices(csr.indices), copy_indices(value_indices)
        )
        by_column = _CompressedLayout(
            copy_indices(csc.indptr), copy_indices(csc.indices), copy_indices(csc.data)
        )
        values = torch.tensor(csr.data, dtype=torch.float32, device=device)
        return cls(values, copy_indices(csr.tocoo().row), by_row.indices, by_row, by_column)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return len(self.by_row.indptr) - 1, len(self.by_column.indptr) - 1

    @property
    def T(self) -> SparseMatrix:
        """The transpose, whose values are in the same order."""
        return SparseMatrix(self.values, self.columns, self.rows, self.by_column, self.by_row)

    def with_values(self, values: Tensor) -> SparseMatrix:
        """Return the matrix with the same sparsity pattern and these `values`."""
        return dataclasses.replace(self, values=values)

    def scale_rows(self, factors: Tensor) -> SparseMatrix:
        """Multiply each row by its factor."""
        return self.with_values(self.values * factors.index_select(0, self.rows))

    def scale_columns(self, factors: Tensor) -> SparseMatrix:
        """Multiply each column by its factor."""
        return self.T.scale_rows(factors).T

    def sum_rows(self) -> Tensor:
        """Return the sum of each row."""
        return sum_segments(self.values, self.rows, self.shape[0])

    def normalize_rows(self) -> SparseMatrix:
        """Scale each row to sum to 1, so that a product takes weighted means. Zero rows are unchanged."""
        return self.scale_rows(invert_positive(self.sum_rows()))

    def compute_entry_dots(self, left: Tensor, right: Tensor) -> Tensor:
        """Return ``left[rows[i]] @ right[columns[i]]`` for each entry, without holding a row for each."""
        products: Tensor = _EntryDotProducts.apply(left.float(), right.float(), self)
        return products

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _SparseProduct.apply(dense.float(), self)
        return product


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, dense: Tensor, matrix: SparseMatrix) -> Tensor:
        context.matrix = matrix
        indptr, indices, value_indices = matrix.by_row
        # A weighted bag of rows is a CSR product, and PyTorch's best-tuned one on every device.
        return functional.embedding_bag(
            indices,
            dense.detach().contiguous(),
            indptr,
            mode="sum",
            per_sample_weights=matrix.values.index_select(0, value_indices),
            include_last_offset=True,
        )

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.matrix.T @ gradients[0], None


class _EntryDotProducts(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, left: Tensor, right: Tensor, pattern: SparseMatrix) -> Tensor:
        context.pattern = pattern
        context.save_for_backward(left, right)
        block_entries = max(1, (1 << 18 if left.is_cpu else 1 << 26) // left.shape[1])
        blocks = zip(pattern.rows.split(block_entries), pattern.columns.split(block_entries), strict=True)
        return torch.cat(
            [left.index_select(0, i).mul_(right.index_select(0, j)).sum(dim=1) for i, j in blocks]
        )

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        left, right = context.saved_tensors
        matrix = context.pattern.with_values(gradients[0])
        return matrix @ right, matrix.T @ left, None


type Matrix = SparseMatrix | Tensor


def to_device(X: Any, device: torch.device) -> Matrix:
    """Copy a SciPy or NumPy matrix to a device, in float32."""
    if sparse.issparse(X):
        return SparseMatrix.from_scipy(X, device)
    return torch.tensor(np.ascontiguousarray(X), dtype=torch.float32, device=device)


def invert_positive(values: Tensor, power: float = 1.0) -> Tensor:
    """Return ``values ** -power``, with 0 wherever a value is 0."""
    return torch.where(values > 0, values.pow(-power), 0.0)
