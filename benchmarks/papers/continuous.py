"""GWO and HGDGWO on the 23 test functions, beside the published means."""

from functools import partial
from typing import Literal

import numpy as np

from benchmarks.common import show
from benchmarks.papers.functions import FUNCTIONS, Function
from benchmarks.papers.lab import Lab
from wolfsift.arrays import Floats
from wolfsift.continuous import minimize

Method = Literal["gwo", "hgdgwo"]
METHODS: tuple[Method, ...] = ("gwo", "hgdgwo")

PUBLISHED = {
    1: (6.59e-28, 1.5e-15, 1.12e-16),
    2: (7.18e-17, 6.14e-10, 1.07e-10),
    3: (3.29e-6, 0.441, 2.524),
    4: (5.61e-7, 9.7e-4, 0.194),
    5: (26.81258, 27.976, 24.701),
    6: (0.816579, 2.060, 1.58e-4),
    7: (0.002213, 5.57e-3, 5.69e-3),
    8: (-6123.1, -5568.98, -5331.44),
    9: (0.310521, 7.471, 5.291),
    10: (1.06e-13, 6.1e-9, 1.41e-9),
    11: (0.004485, 0.00985, 0.01506),
    12: (0.053438, 0.1645, 0.0822),
    13: (0.654464, 1.478, 2.012),
    14: (4.042493, 6.512, 7.538),
    15: (0.000337, 5.28e-3, 6.19e-3),
    16: (-1.03163, -1.03163, -1.03163),
    17: (0.397889, 0.397931, 0.397898),
    18: (3.000028, 8.508, 5.668),
    19: (-3.86263, -3.85542, -3.86191),
    20: (-3.28654, -3.24693, -3.28213),
    21: (-10.1514, -8.639, -8.161),
    22: (-10.4015, -9.956, -9.309),
    23: (-10.5343, -9.944, -9.067),
}
"""Means: GWO in Mirjalili and others 2014 (Tables 5 to 7), then GWO and HGDGWO in Kitonyi and Segera (Table 2)."""
TOLERANCES = dict.fromkeys((1, 2, 4, 10), (0.1, 10.0)) | dict.fromkeys((5, 6, 13), (0.7, 1.3))
"""Ours over the 2014 mean. On the other functions a few bad runs decide the mean."""
RUNS_2014, POPULATION_2014, POPULATION_2021 = 30, 30, 10
SHIFTED = (1, 9, 10, 11)
SHIFT = 0.3
"""The optimum is moved this share of the way to the upper bound."""


def final_costs(function: Function, method: Method, population: int, runs: int) -> list[float]:
    return [
        minimize(
            function.costs, function.bounds, (rng,), method=method, population=population, rng=rng, vectorized=True
        ).fun
        for rng in np.random.default_rng(0).spawn(runs)
    ]


def _shifted(function: Function) -> Function:
    return function._replace(formula=lambda x: function.formula(x - SHIFT * function.bounds[0][1]))


def functions(lab: Lab) -> None:
    def costs(number: int, method: Method, population: int, runs: int, shifted: bool = False) -> Floats:
        function = _shifted(FUNCTIONS[number]) if shifted else FUNCTIONS[number]
        work = partial(final_costs, function, method, population, runs)
        return np.array(lab.kept(f"f{number}-{method}", f"{population} {runs} {shifted}", work))

    rows = []
    for number, (theirs, _, _) in PUBLISHED.items():
        ours, verdict = costs(number, "gwo", POPULATION_2014, RUNS_2014).mean(), ""
        if number in TOLERANCES:
            low, high = TOLERANCES[number]
            verdict = (
                f"{ours / theirs:.2f}, {'within' if low <= ours / theirs <= high else 'OUTSIDE'} {low:g} to {high:g}"
            )
        rows.append([f"F{number}", f"{theirs:.4g}", f"{ours:.4g}", verdict])
    show(f"GWO with {POPULATION_2014} wolves: mean of {RUNS_2014} runs", ["Function", "2014", "Ours", "Ratio"], rows)

    rows, wins = [], []
    for number, (_, their_gwo, their_hybrid) in PUBLISHED.items():
        gwo = costs(number, "gwo", POPULATION_2021, lab.function_runs)
        hybrid = costs(number, "hgdgwo", POPULATION_2021, lab.function_runs)
        figures = (
            FUNCTIONS[number].minimum,
            their_gwo,
            gwo.mean(),
            their_hybrid,
            hybrid.mean(),
            hybrid.std(ddof=1),
            hybrid.min(),
        )
        rows.append([f"F{number}", *(f"{figure:.4g}" for figure in figures)])
        if their_hybrid != their_gwo:
            wins.append((hybrid.mean() < gwo.mean(), their_hybrid < their_gwo))
    show(
        f"GWO and HGDGWO with {POPULATION_2021} wolves: mean of {lab.function_runs} runs",
        ["Function", "Minimum", "GWO, paper", "GWO, ours", "HGDGWO, paper", "HGDGWO, ours", "Its sd", "Its best"],
        rows,
    )
    print(
        f"\nOf the {len(wins)} functions where the paper's means differ, our HGDGWO beats our GWO on "
        f"{sum(ours for ours, _ in wins)}, and the winner is the paper's on {sum(a == b for a, b in wins)}."
    )

    show(
        f"With the optimum moved off the origin: mean of {RUNS_2014} runs",
        ["Function", "GWO", "HGDGWO"],
        [
            [
                f"F{number}",
                *(f"{costs(number, method, POPULATION_2021, RUNS_2014, True).mean():.3g}" for method in METHODS),
            ]
            for number in SHIFTED
        ],
    )
