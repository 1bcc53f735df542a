"""The wolf and particle methods, one number at a time. Each gets its first masks `x` and their costs `f`."""

# Closures made in these loops are used up before the next turn.
# ruff: noqa: B023

import math

from tests.optimizers.scalar import (
    Swarm,
    best_of,
    coins,
    draws,
    grid,
    overwrite,
    sigmoid,
    steep,
    steep_bits,
    to_bits,
    wolves,
)


def random(run, method, x, f):
    for _ in run.iterations():
        yield coins(run.rng, len(x), run.features)


def bgwo(run, method, x, f):
    for p in run.iterations():
        x = to_bits(run.rng, wolves(run.rng, x, best_of(3, x, f)[0], p, method.bars), x, method.transfer)
        f = yield x


def bpso(run, method, x, f):
    swarm = Swarm(x, f)
    for p in run.iterations():
        swarm.v = swarm.next_velocities(run.rng, x, run.b, p)
        x = to_bits(run.rng, swarm.v, x, method.transfer)
        swarm.remember(x, (yield x))


def ibgwo(run, method, x, f):
    swarm, n = Swarm(x, f), len(x)
    for p in run.iterations():
        g = to_bits(run.rng, wolves(run.rng, x, best_of(3, x, f)[0], p, method.bars), x, method.transfer)
        fg = yield g
        swarm.remember(g, fg)
        swarm.v = swarm.next_velocities(run.rng, g, run.b, p)
        steps = grid(g, lambda i, j: swarm.v[i][j] + (g[i][j] if method.particle_step == "position" else 0))
        w = to_bits(run.rng, steps, g, method.transfer)
        fw = yield w
        swarm.remember(w, fw)
        x, f = {
            "ibgwo1": (w, fw),
            "ibgwo2": ([g[i] if fg[i] < fw[i] else w[i] for i in range(n)], list(map(min, fg, fw))),
            "ibgwo3": best_of(n, g + w, fg + fw),
            "ibgwo4": best_of(n, g + w + x, fg + fw + f),
        }[method.name]


def bgwo1(run, method, x, f):
    leaders, held = best_of(3, x, f)
    for p in run.iterations():
        choice, u, v = draws(run.rng, 3, len(x), run.features)
        chosen = grid(x, lambda i, j: leaders[int(3 * choice[i][j])][j])
        steps = grid(x, lambda i, j: 2 * (1 - p) * (2 * u[i][j] - 1) * abs(2 * v[i][j] * chosen[i][j] - x[i][j]))
        bits = steep_bits(run.rng, steps)
        x = grid(x, lambda i, j: chosen[i][j] or bits[i][j])
        overwrite(leaders, held, x, (yield x))


def bgwo2(run, method, x, f):
    leaders, held = best_of(3, x, f)
    for p in run.iterations():
        x = steep_bits(run.rng, wolves(run.rng, x, leaders, p))
        overwrite(leaders, held, x, (yield x))


def bgwopso(run, method, x, f):
    leaders, held = best_of(3, x, f)
    v = (0.3 * run.rng.standard_normal((len(x), run.features), "float32")).tolist()
    w = 0.5 + run.rng.random() / 2
    for p in run.iterations():
        z, shares = [], []
        for leader in leaders:
            u, share = draws(run.rng, 2, len(x), run.features)
            steps = grid(x, lambda i, j: -2 * (1 - p) * (2 * u[i][j] - 1) * abs(0.5 * leader[j] - w * x[i][j]))
            bits = steep_bits(run.rng, steps)
            z.append(grid(x, lambda i, j: leader[j] or bits[i][j]))
            shares.append(share)
        v = grid(x, lambda i, j: w * (v[i][j] + sum(0.5 * shares[k][i][j] * (z[k][i][j] - x[i][j]) for k in range(3))))
        u = draws(run.rng, len(x), run.features)
        x = grid(x, lambda i, j: int(u[i][j] < steep(sum(each[i][j] for each in z) / 3) + v[i][j]))
        overwrite(leaders, held, x, (yield x))


def htgwps(run, method, x, f):
    swarm, (leaders, held), n = Swarm(x, f), best_of(3, x, f), len(x)
    for p in run.iterations():
        moves = run.rng.integers(3, size=n)
        first, second = run.rng.integers(n, size=(2, n, 3))
        steps = swarm.next_velocities(run.rng, x, run.b, p)
        for i in range(n):
            if moves[i] == 1:
                swarm.v[i] = steps[i]
            else:
                winners = [x[min(pair, key=f.__getitem__)] for pair in zip(first[i], second[i], strict=True)]
                steps[i] = wolves(run.rng, [x[i]], winners if moves[i] == 2 else leaders, p)[0]
        x = to_bits(run.rng, steps, x, method.transfer)
        f = yield x
        swarm.remember(x, f)
        leaders, held = best_of(3, leaders + x, held + f)


def _gains(run, method, leader):
    def gain(flips):
        return run.cost(leader) - run.cost([bit ^ (j in flips) for j, bit in enumerate(leader)])

    width = len(leader)
    if not method.grouped_gains:
        return [gain({j}) for j in range(width)]
    groups = math.ceil(math.sqrt(width))
    partitions = [run.rng.permutation(width) % groups for _ in range(3)]
    return [sum(gain({k for k in range(width) if home[k] == home[j]}) for home in partitions) / 3 for j in range(width)]


def hgdgwo(run, method, x, f):
    (leaders, held), tau, stalled = best_of(3, x, f), method.threshold, 0
    for p in run.iterations():
        x, w = steep_bits(run.rng, wolves(run.rng, x, leaders, p)), 0.4 * 2 * (1 - p) + 0.1
        worst_first = sorted(range(len(x)), key=f.__getitem__)[::-1]
        for wolf, leader in zip(worst_first, leaders, strict=False):
            gains, rho = _gains(run, method, leader), sum(leader) / len(leader)
            child = []
            for bit, gain, u in zip(leader, gains, draws(run.rng, len(leader)), strict=True):
                n = gain / max(map(abs, gains))
                chance = {
                    "hgdgwo1": max(0, min(1, n + tau - 0.5)),
                    "hgdgwo2": tau * w * sigmoid(10 * n),
                    "hgdgwo3": tau * (w * sigmoid(10 * n) + (1 - w) * (rho if bit else 1 - rho)),
                }[method.name]
                if method.stall_detection and stalled >= 5:
                    chance += min(0.5, (stalled - 4) / len(leader)) * (1 - 2 * chance)
                child.append(1 - bit if u < chance else bit)
            x[wolf] = child
        before = run.best_cost
        f = yield x
        overwrite(leaders, held, x, f)
        stalled = 0 if run.best_cost < before else stalled + 1
