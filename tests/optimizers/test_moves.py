from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from tests.optimizers import scalar
from wolfsift.optimizers.draws import random_masks, uniform
from wolfsift.optimizers.leaders import Leaders
from wolfsift.optimizers.moves import Particles, wolf_move
from wolfsift.optimizers.published.bgwo import Bgwo
from wolfsift.optimizers.transfer import binarise

quick = settings(derandomize=True, deadline=None, max_examples=40)


@pytest.mark.parametrize("transfer", scalar.CURVES)
def test_a_transfer_function_follows_its_formula(transfer):
    steps = np.stack([np.linspace(-reach, reach, 2001) for reach in (0.01, 1, 6, 100)])
    old = random_masks(default_rng(0), *steps.shape)
    expected = scalar.to_bits(default_rng(1), steps.tolist(), old.astype(int).tolist(), transfer)
    assert binarise(default_rng(1), steps, old, transfer).tolist() == expected


@pytest.mark.parametrize("transfer", scalar.CURVES)
def test_a_transfer_function_points_the_right_way(transfer):
    old = random_masks(default_rng(0), 1, 20_000)
    low, still, high = (binarise(default_rng(1), np.full(old.shape, z), old, transfer) for z in (-1e9, 0, 1e9))
    if transfer.startswith("s"):
        assert (low.mean(), still.mean(), high.mean()) == pytest.approx((0, 0.5, 1), abs=0.01)
    else:
        assert (still == old).all()
        assert (low == ~old).all()
        assert (high == ~old).all()


@pytest.mark.parametrize("bars", [False, True])
@pytest.mark.parametrize("binary", [False, True])
def test_the_wolf_move_follows_its_formula(binary, bars):
    members = default_rng(0).normal(size=(8, 37))
    pack, leaders = np.split(members > 0 if binary else members, [5])
    expected = scalar.wolves(default_rng(1), pack.tolist(), leaders.tolist(), 0.3, bars)
    moved = wolf_move(default_rng(1), pack, leaders, 0.3, bars)
    np.testing.assert_allclose(moved, expected, atol=1e-6 if binary else 1e-12)


def test_the_particle_move_follows_its_formula_up_to_the_top_speed():
    start = random_masks(default_rng(0), 4, 50)
    particles, reference = Particles(start, np.ones(4)), scalar.Swarm(start.tolist(), [1] * 4)
    for turn in range(8):
        reference.v = reference.next_velocities(default_rng(turn), (~start).tolist(), start[0].tolist(), turn / 100)
        velocities = particles.accelerate(default_rng(turn), ~start, start[0], turn / 100)
        np.testing.assert_allclose(velocities, reference.v, atol=1e-5)
    assert (velocities.min(), velocities.max()) == (-6, 6)


def test_draws_are_uniform_and_unrelated():
    rng = default_rng(0)
    first, second = uniform(rng, 100_000), uniform(rng, 100_000)
    left, right = np.array(scalar.pairs(rng, 100_000)).T
    series = [first, second, np.roll(first, 1), left, right]
    for draws in series:
        assert np.histogram(draws, 10, (0, 1))[0] == pytest.approx([10_000] * 10, rel=0.04)
    np.testing.assert_allclose(np.corrcoef(series), np.eye(5), atol=0.015)


@quick
@given(st.lists(st.integers(0, 6), min_size=1, max_size=12))
def test_leaders_are_overwritten_and_never_moved_down(costs):
    pack = np.arange(1.0, len(costs) + 1)[:, None]
    leaders, expected, held = Leaders(np.zeros((3, 1)), np.full(3, np.inf)), [[0.0]] * 3, [np.inf] * 3
    leaders.update(pack, np.array(costs, float))
    scalar.overwrite(expected, held, pack.tolist(), costs)
    assert (leaders.positions.tolist(), leaders.costs) == (expected, held)


@pytest.mark.parametrize("transfer", ["v1", "v2", "v3", "v4", "s2"])
def test_moving_only_the_held_features_changes_nothing(transfer):
    pack, costs = default_rng(0).random((10, 3000)) < 0.01, default_rng(0).random(10)
    run, rng = SimpleNamespace(rng=default_rng(1), features=3000), default_rng(1)
    expected = binarise(rng, wolf_move(rng, pack, pack[costs.argsort()[:3]], 0.3, True), pack, transfer)
    assert (Bgwo(transfer=transfer).hunt(run, pack, costs, 0.3) == expected).all()
