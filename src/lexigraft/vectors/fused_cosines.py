"""Compiled loops that compute each row's length in the same pass as its cosine or its scaling."""

import numpy as np

from lexigraft.compiling import compiled


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def fill_cosines(matrix: np.ndarray, query: np.ndarray, cosines: np.ndarray, lowest: float, highest: float) -> int:
    """Write each row's cosine with a unit-length query into `cosines`, reading only the query's columns.

    A row whose squared length is not between `lowest` and `highest` gets NaN. Return the number of such rows. The
    matrix's thirds are read side by side, because memory delivers several streams faster than one.
    """
    last, third = len(matrix) - 1, (len(matrix) + 2) // 3
    squares = np.empty(len(matrix), np.float32)
    for a in range(third):
        b, c = min(a + third, last), min(a + 2 * third, last)
        dot_a = dot_b = dot_c = square_a = square_b = square_c = np.float32(0)
        for column in range(len(query)):
            weight, in_a, in_b, in_c = query[column], matrix[a, column], matrix[b, column], matrix[c, column]
            dot_a, square_a = dot_a + in_a * weight, square_a + in_a * in_a
            dot_b, square_b = dot_b + in_b * weight, square_b + in_b * in_b
            dot_c, square_c = dot_c + in_c * weight, square_c + in_c * in_c
        cosines[a], cosines[b], cosines[c] = dot_a, dot_b, dot_c
        squares[a], squares[b], squares[c] = square_a, square_b, square_c
    extreme = 0
    for row in range(len(matrix)):
        is_ordinary = (squares[row] > np.float32(lowest)) & (squares[row] < np.float32(highest))
        cosines[row] = cosines[row] / np.sqrt(squares[row]) if is_ordinary else np.float32(np.nan)
        extreme += not is_ordinary
    return extreme


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def fill_units(matrix: np.ndarray, units: np.ndarray, squares: np.ndarray) -> None:
    """Write each row, scaled to unit length, into `units`, and its squared length into `squares`.

    Only as many columns are read as `units` has.
    """
    for row in range(len(units)):
        square = np.float32(0)
        for column in range(units.shape[1]):
            square += matrix[row, column] * matrix[row, column]
        scale, squares[row] = np.float32(1) / np.sqrt(square), square
        for column in range(units.shape[1]):
            units[row, column] = matrix[row, column] * scale
