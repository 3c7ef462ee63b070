"""Compiled loops that measure each row of a matrix in the same pass in which they use it."""

import numpy as np

from lexigraft.compiling import compiled


@compiled(nogil=True, fastmath={"reassoc", "contract"})
def fill_products(matrix: np.ndarray, query: np.ndarray, dots: np.ndarray, squares: np.ndarray) -> None:
    """Fill in each row's dot product with the query, and with itself, over the query's columns.

    The matrix's thirds are read side by side. Memory delivers several streams faster than one.
    """
    last, third = len(matrix) - 1, (len(matrix) + 2) // 3
    for a in range(third):
        b, c = min(a + third, last), min(a + 2 * third, last)
        dot_a = dot_b = dot_c = square_a = square_b = square_c = np.float32(0)
        for column in range(len(query)):
            weight, in_a, in_b, in_c = query[column], matrix[a, column], matrix[b, column], matrix[c, column]
            dot_a, square_a = dot_a + in_a * weight, square_a + in_a * in_a
            dot_b, square_b = dot_b + in_b * weight, square_b + in_b * in_b
            dot_c, square_c = dot_c + in_c * weight, square_c + in_c * in_c
        dots[a], dots[b], dots[c] = dot_a, dot_b, dot_c
        squares[a], squares[b], squares[c] = square_a, square_b, square_c


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def fill_units(matrix: np.ndarray, units: np.ndarray, squares: np.ndarray) -> None:
    """Fill in each row divided by its length, and its squared length, over the columns of `units`."""
    for row in range(len(units)):
        square = np.float32(0)
        for column in range(units.shape[1]):
            square += matrix[row, column] * matrix[row, column]
        scale, squares[row] = np.float32(1) / np.sqrt(square), square
        for column in range(units.shape[1]):
            units[row, column] = matrix[row, column] * scale
