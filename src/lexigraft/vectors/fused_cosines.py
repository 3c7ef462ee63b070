"""Compiled loops that measure each row of a matrix in the same pass in which they use it."""

import numpy as np

from lexigraft.compiling import compiled


@compiled(nogil=True, fastmath={"reassoc", "contract"})
def fill_products(matrix: np.ndarray, query: np.ndarray, dots: np.ndarray, squares: np.ndarray) -> None:
    """Fill in each row's dot product with the query, and with itself, over the query's columns.

    The matrix's two halves are read side by side, because memory delivers two streams faster than one, or than four.
    """
    half = (len(matrix) + 1) // 2
    for first in range(half):
        second = min(first + half, len(matrix) - 1)
        dot = square = second_dot = second_square = np.float32(0)
        for column in range(len(query)):
            value, second_value = matrix[first, column], matrix[second, column]
            dot += value * query[column]
            square += value * value
            second_dot += second_value * query[column]
            second_square += second_value * second_value
        dots[first], squares[first], dots[second], squares[second] = dot, square, second_dot, second_square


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
