"""The 23 classic test functions, as defined in the code of the GWO paper. Points are the columns of `x`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import cos, pi, sin

from wolfsift.arrays import Floats

WIDTH = 30
ORDINALS = np.arange(1, WIDTH + 1)[:, None]


class Function(NamedTuple):
    formula: Callable[[Floats], Floats]
    bounds: list[tuple[float, float]]
    minimum: float = 0
    noisy: bool = False

    def costs(self, x: Floats, rng: np.random.Generator) -> Floats:
        return self.formula(x) + rng.random(x.shape[1]) if self.noisy else self.formula(x)


def _penalty(x: Floats, edge: float) -> Floats:
    return 100 * np.square(np.maximum(abs(x) - edge, 0) ** 2).sum(0)


def _ackley(x: Floats) -> Floats:
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(0))) - np.exp(cos(2 * pi * x).mean(0))


def _penalized_1(x: Floats) -> Floats:
    y = 1 + (x + 1) / 4
    chain = ((y[:-1] - 1) ** 2 * (1 + 10 * sin(pi * y[1:]) ** 2)).sum(0)
    return pi / len(x) * (10 * sin(pi * y[0]) ** 2 + chain + (y[-1] - 1) ** 2) + _penalty(x, 10)


def _penalized_2(x: Floats) -> Floats:
    chain = ((x[:-1] - 1) ** 2 * (1 + sin(3 * pi * x[1:]) ** 2)).sum(0)
    ends = sin(3 * pi * x[0]) ** 2 + (x[-1] - 1) ** 2 * (1 + sin(2 * pi * x[-1]) ** 2)
    return 0.1 * (chain + ends) + _penalty(x, 5)


_HOLES = np.arange(25)[:, None]


def _foxholes(x: Floats) -> Floats:
    depths = _HOLES + 1 + (x[0] - 16 * (_HOLES % 5 - 2)) ** 6 + (x[1] - 16 * (_HOLES // 5 - 2)) ** 6
    return 1 / (1 / 500 + (1 / depths).sum(0))


_KOWALIK_A = np.c_[[0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246]]
_KOWALIK_B = 1 / np.c_[[0.25, 0.5, 1, 2, 4, 6, 8, 10, 12, 14, 16]]


def _kowalik(x: Floats) -> Floats:
    b = _KOWALIK_B
    with np.errstate(all="ignore"):  # The denominator is 0 at some corners.
        return ((_KOWALIK_A - x[0] * (b**2 + b * x[1]) / (b**2 + b * x[2] + x[3])) ** 2).sum(0)


def _camel(point: Floats) -> Floats:
    x, y = point
    return 4 * x**2 - 2.1 * x**4 + x**6 / 3 + x * y - 4 * y**2 + 4 * y**4


def _branin(point: Floats) -> Floats:
    x, y = point
    return (y - 5.1 * x**2 / (4 * pi**2) + 5 * x / pi - 6) ** 2 + 10 * (1 - 1 / (8 * pi)) * cos(x) + 10


def _goldstein_price(point: Floats) -> Floats:
    x, y = point
    first = 1 + (x + y + 1) ** 2 * (19 - 14 * x + 3 * x**2 - 14 * y + 6 * x * y + 3 * y**2)
    return first * (30 + (2 * x - 3 * y) ** 2 * (18 - 32 * x + 12 * x**2 + 48 * y - 36 * x * y + 27 * y**2))


_HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
_HARTMANN_3 = np.array(
    [
        [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
        [[0.3689, 0.117, 0.2673], [0.4699, 0.4387, 0.747], [0.1091, 0.8732, 0.5547], [0.03815, 0.5743, 0.8828]],
    ]
)
_HARTMANN_6 = np.array(
    [
        [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]],
        [
            [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
            [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
            [0.2348, 0.1415, 0.3522, 0.2883, 0.3047, 0.665],  # Textbooks have 0.1451; both papers used 0.1415.
            [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
        ],
    ]
)


def _hartmann(constants: Floats, x: Floats) -> Floats:
    steepness, centres = constants[..., None]
    return -_HARTMANN_DEPTHS @ np.exp(-(steepness * (x - centres) ** 2).sum(1))


_SHEKEL_CENTRES = np.array(
    [[4] * 4, [1] * 4, [8] * 4, [6] * 4, [3, 7] * 2, [2, 9] * 2, [5, 5, 3, 3], [8, 1] * 2, [6, 2] * 2, [7, 3.6] * 2]
)
_SHEKEL_WIDTHS = np.c_[[0.1, 0.2, 0.2, 0.4, 0.4, 0.6, 0.3, 0.7, 0.5, 0.5]]


def _shekel(wells: int, x: Floats) -> Floats:
    return -(1 / (((x - _SHEKEL_CENTRES[:wells, :, None]) ** 2).sum(1) + _SHEKEL_WIDTHS[:wells])).sum(0)


def _box(reach: float, width: int = WIDTH) -> list[tuple[float, float]]:
    return [(-reach, reach)] * width


FUNCTIONS = {
    1: Function(lambda x: (x**2).sum(0), _box(100)),
    2: Function(lambda x: abs(x).sum(0) + abs(x).prod(0), _box(10)),
    3: Function(lambda x: (x.cumsum(0) ** 2).sum(0), _box(100)),
    4: Function(lambda x: abs(x).max(0), _box(100)),
    5: Function(lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum(0), _box(30)),
    6: Function(lambda x: ((x + 0.5) ** 2).sum(0), _box(100)),  # Without the textbook's floor.
    7: Function(lambda x: (ORDINALS * np.square(x**2)).sum(0), _box(1.28), noisy=True),
    8: Function(lambda x: -(x * sin(np.sqrt(abs(x)))).sum(0), _box(500), -12569.4866),
    9: Function(lambda x: (x**2 - 10 * cos(2 * pi * x) + 10).sum(0), _box(5.12)),
    10: Function(_ackley, _box(32)),
    11: Function(lambda x: 1 + (x**2).sum(0) / 4000 - cos(x / np.sqrt(ORDINALS)).prod(0), _box(600)),
    12: Function(_penalized_1, _box(50)),
    13: Function(_penalized_2, _box(50)),
    14: Function(_foxholes, _box(65.536, 2), 0.998003838),
    15: Function(_kowalik, _box(5, 4), 0.000307486),
    16: Function(_camel, _box(5, 2), -1.031628453),
    17: Function(_branin, [(-5, 10), (0, 15)], 0.397887358),
    18: Function(_goldstein_price, _box(2, 2), 3),
    19: Function(partial(_hartmann, _HARTMANN_3), [(0, 1)] * 3, -3.862782148),
    20: Function(partial(_hartmann, _HARTMANN_6), [(0, 1)] * 6, -3.321995172),
    21: Function(partial(_shekel, 5), [(0, 10)] * 4, -10.153199679),
    22: Function(partial(_shekel, 7), [(0, 10)] * 4, -10.402940567),
    23: Function(partial(_shekel, 10), [(0, 10)] * 4, -10.536409817),
}
