import numpy as np
import pytest
from scipy.optimize import Bounds, OptimizeResult

from benchmarks.papers.continuous import METHODS, POPULATION_2014, PUBLISHED, TOLERANCES, final_costs
from benchmarks.papers.functions import FUNCTIONS
from tests.optimizers import scalar
from wolfsift import InvalidInput
from wolfsift.continuous import minimize

BOX = [(-5, 5), (1, 4), (-3, 0)]
CENTRE = np.array([2.5, 3, -1])
MINIMISERS = {
    **dict.fromkeys((1, 2, 3, 4, 7, 9, 10, 11), 0),
    5: 1,
    6: -0.5,
    8: 420.9687,
    12: -1,
    13: 1,
    14: -31.978,
    15: (0.19283, 0.19084, 0.12312, 0.13577),
    16: (0.08984, -0.71266),
    17: (np.pi, 2.275),
    18: (0, -1),
    19: (0.11461, 0.55565, 0.85255),
    20: (0.20171, 0.14678, 0.47674, 0.27534, 0.31165, 0.65728),
    21: 4,
    22: 4,
    23: 4,
}

both_methods = pytest.mark.parametrize("method", METHODS)


def bowl(x, centre=CENTRE):
    return ((x.T - centre) ** 2).sum(-1)


@both_methods
def test_it_finds_a_minimum_away_from_the_origin(method):
    result = minimize(bowl, BOX, (CENTRE - 0.5,), method=method, maxiter=100, rng=0)
    assert isinstance(result, OptimizeResult)
    assert result.x == pytest.approx(CENTRE - 0.5, abs=0.02)
    assert result.fun == bowl(result.x, CENTRE - 0.5)
    assert (result.success, result.nit) == (True, 100)


@both_methods
def test_it_follows_the_scalar_reference(method):
    rng, total, h = np.random.default_rng(3), 12, 0.001
    pack = rng.uniform(-100, 100, (6, 3)).tolist()
    leaders, held = [[0.0] * 3] * 3, [np.inf] * 3
    for t in range(total + 1):
        costs = [bowl(np.array(wolf)) for wolf in pack]
        scalar.overwrite(leaders, held, pack, costs)
        pack = scalar.wolves(rng, pack, leaders, t / total)
        if method == "hgdgwo":
            parents = np.array([leaders[place if held[place] < np.inf else 0] for place in range(3)])
            for wolf, leader in zip(np.argsort(costs, kind="stable")[::-1], parents, strict=False):
                pack[wolf] = leader - 0.01 * np.array(
                    [(bowl(leader + e) - bowl(leader - e)) / 2 / h for e in h * np.eye(3)]
                )
        pack = np.clip(pack, -100, 100).tolist()
    result = minimize(bowl, [(-100, 100)] * 3, method=method, population=6, maxiter=total, rng=3)
    assert result.x == pytest.approx(leaders[0], rel=1e-8)


@pytest.mark.parametrize(("method", "cost"), [("gwo", 8), ("hgdgwo", 8 + 6 * 3)])
def test_calls_stay_within_the_bounds_and_the_budget(method, cost):
    points = []

    def slope(x):
        points.append(x)
        return x.sum()

    result = minimize(slope, BOX, method=method, population=8, maxfun=700, rng=0)
    assert 700 - cost < len(points) == result.nfev == 8 + cost * result.nit <= 700
    low, high = np.transpose(BOX)
    assert ((low <= points) & (points <= high)).all()
    assert result.x == pytest.approx(low)


@both_methods
def test_the_ways_to_call_it_agree(method):
    def spoiling(x):
        cost = bowl(x)
        x[:] = 0
        return np.array([cost])

    options = {"method": method, "maxiter": 10}
    plain = minimize(bowl, BOX, rng=1, **options)
    for other in (
        minimize(bowl, Bounds(*np.transpose(BOX)), rng=np.random.default_rng(1), **options),
        minimize(bowl, BOX, vectorized=True, rng=1, **options),
        minimize(spoiling, BOX, rng=1, **options),
    ):
        assert (other.x.tolist(), other.nfev) == (plain.x.tolist(), plain.nfev)
    assert minimize(bowl, BOX, rng=2, **options).fun != plain.fun
    assert minimize(bowl, BOX, x0=CENTRE, **options).fun == 0


@both_methods
def test_nan_never_wins(method):
    result = minimize(lambda x: np.nan if x[0] > 2 else bowl(x), BOX, method=method, maxiter=60, rng=0)
    assert result.x == pytest.approx([2, 3, -1], abs=0.1)
    assert not minimize(lambda x: np.nan, BOX, method=method, maxiter=2).success


def test_an_empty_leader_s_place_does_not_give_away_the_origin():
    options = {"method": "hgdgwo", "population": 6, "maxiter": 1}
    assert min(minimize(bowl, [(-100, 100)] * 9, (0,), rng=seed, **options).fun for seed in range(20)) > 1


def test_a_callback_follows_the_search_and_can_end_it():
    seen = []
    result = minimize(bowl, BOX, rng=0, callback=lambda now: seen.append(now.fun) or now.nit == 7)
    assert seen == sorted(seen, reverse=True)
    assert (len(seen), result.nit, result.fun, result.success) == (7, 7, seen[-1], False)
    assert minimize(bowl, BOX, callback=lambda now: next(iter(()))).nit == 1


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        *(({"bounds": bounds}, "bounds") for bounds in ([], [(1, 0)], [(0, None)], [(0, np.inf)], [0, 1], "ab")),
        ({"method": "bfgs"}, "method"),
        ({"method": "hgdgwo", "population": 5}, "population"),
        ({"maxfun": 5}, "maxfun"),
        ({"x0": [0, 0, 0]}, "x0"),
        ({"func": lambda x: x}, "one number"),
        ({"func": lambda x: None}, "one number"),
    ],
)
def test_bad_input_is_refused_by_name(fields, named):
    with pytest.raises(InvalidInput, match=named):
        minimize(**{"func": bowl, "bounds": BOX} | fields)


@pytest.mark.parametrize("number", FUNCTIONS)
def test_a_test_function_has_its_known_minimum(number):
    function = FUNCTIONS[number]
    point = np.broadcast_to(MINIMISERS[number], len(function.bounds)).astype(float)
    assert function.formula(point[:, None])[0] == pytest.approx(function.minimum, rel=2e-5, abs=1e-12)


@pytest.mark.parametrize("number", TOLERANCES)
def test_gwo_matches_its_paper(number):
    low, high = TOLERANCES[number]
    assert (
        low <= np.mean(final_costs(FUNCTIONS[number], "gwo", POPULATION_2014, runs=12)) / PUBLISHED[number][0] <= high
    )
