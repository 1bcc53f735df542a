"""Symmetric positive systems, with a penalty on the diagonal."""

import numpy as np
from scipy.linalg.lapack import dgtsv, dposv, get_lapack_funcs, sposv

from wolfsift.arrays import Floats


def solve(system: Floats, diagonal: Floats | float, targets: Floats) -> Floats:
    """With the diagonal added, by Cholesky's method. If rounding has left that singular, with a larger one."""
    cholesky = sposv if system.dtype == np.float32 else dposv
    for firmness in (1, 10, 1e3, 1e6):
        firmer = system.copy()
        firmer.flat[:: len(firmer) + 1] += firmness * diagonal
        _, solution, failed = cholesky(firmer.T, targets, lower=True, overwrite_a=True)
        if not failed:
            return solution
    return np.zeros(targets.shape, system.dtype)


def solve_shifted(system: Floats, shifts: Floats, targets: Floats) -> Floats:
    """Rows x (shifts x slots): the solutions with each shift on the diagonal.

    One reduction to tridiagonal form serves them all, at a fraction of the cost of eigenvectors.
    """
    size = len(system)
    if size == 1:
        return (targets / (system + shifts[:, None])).reshape(1, -1)
    reduce, reflect = get_lapack_funcs(("sytrd", "ormqr"), (system,))
    reflectors, diagonal, beside, scales, _ = reduce(system.T, lower=True, lwork=32 * size)
    reflectors = np.asfortranarray(reflectors[1:, :-1])

    def turned(vectors: Floats, way: str) -> Floats:
        vectors = vectors.astype(system.dtype)
        vectors[1:] = reflect("L", way, reflectors, scales, vectors[1:], 32 * vectors.shape[1] + 8192)[0]
        return vectors

    # The shifted systems stand one after another along the diagonal of one.
    beside = np.tile(np.append(beside, 0.0), len(shifts))[:-1]
    stacked = np.tile(turned(targets, "T"), (len(shifts), 1))
    solved = dgtsv(beside, (diagonal + shifts[:, None]).ravel(), beside, stacked)[3]
    return turned(solved.reshape(len(shifts), size, -1).swapaxes(0, 1).reshape(size, -1), "N")
