"""`auto` when the model is to be chosen too: each iteration follows one trail, and inner folds judge what it finds."""

from collections.abc import Generator
from typing import Any

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.optimizers.auto.chooser import SIZE_PRICE, Chooser, Proposal
from wolfsift.optimizers.auto.method import Auto
from wolfsift.optimizers.auto.trails import TRAILS, Marginal, Trail
from wolfsift.optimizers.base import Fits, Request, Run, Scored, Steps

LEAD, FEW_ROWS = 1.0, 100
"""For classes, neighbours are the surest guide on few rows. They go first, and a later trail must beat the leader by
this many standard errors, which fade to none at half as many rows again. For a quantity no trail has such a claim."""
SHORT = 20
LEAD_OVER_SMALLER = 0.5
"""With no cap, a subset over twice the leader's size must be this many ahead. On a long table idle features cost a
model so little that luck would otherwise decide."""
LEAD_OVER_REQUIRED = 1.65
"""A trail must be this many ahead to add anything to the required features: the one-sided 5% level."""


def pursue(auto: Auto, run: Run, chooser: Chooser) -> Steps:
    required = np.flatnonzero(run.required)
    alone = len(required) >= run.least
    if run.cap < run.features:
        chooser.price /= 10  # The caller has said what size is affordable.
    yield from _start(auto, run, chooser, required if alone else None)
    if len(required) == run.cap:
        return
    usual_lead = chooser.encoded.task.either(LEAD * np.clip(3 - 2 * chooser.encoded.rows / FEW_ROWS, 0, 1), 0.0)
    # Without a claim the hunt, which costs most, goes where one inner fold may show it to be hopeless.
    first = "neighbours" if usual_lead else "linear"
    trails = [TRAILS[name](auto, run, chooser) for name in sorted(auto.trails, key=lambda name: name != first)]
    trails = [trail for trail in trails if trail.is_open()]
    start = chooser.leader
    for place, _ in enumerate(run.iterations()):
        if place == len(trails):
            return
        lead = usual_lead if chooser.leader is not start else LEAD_OVER_REQUIRED if alone else None
        yield from _follow(trails[place], chooser, lead)
        if place == len(trails) - 1:
            yield from _finish(chooser)


def _start(auto: Auto, run: Run, chooser: Chooser, required: Ints | None) -> Steps:
    """One evaluation, so that any budget leaves an answer."""
    yield Fits(1)
    if required is not None:
        proposal, ranking = chooser.fixed([required] * len(chooser.splits)), required
        chooser.add_slow_kinds(proposal)
    else:
        trail, subsets = Marginal(auto, run, chooser), []
        for fold in range(len(chooser.splits) + 1):
            subsets.append((yield from trail.rank(fold))[: trail.sizes()[0]])
        proposal, ranking = chooser.fixed(subsets[:-1], chooser.long), subsets[-1]
    yield _lead(chooser, proposal, ranking)


def _follow(trail: Trail, chooser: Chooser, lead: float | None) -> Generator[Request, Any, None]:
    """The trail's best proposal takes over if it is `lead` standard errors ahead, or for None in any case."""
    proposals = [Proposal(size, rough=chooser.long) for size in trail.sizes()]
    rival = None if lead is None else chooser.leader
    for fold in range(len(chooser.splits)):
        ranking = yield from trail.rank(fold)
        for proposal in proposals:
            yield Fits(1)
            proposal.subsets.append(ranking[: proposal.size])
            chooser.rehearse(proposal, fold, chooser.kinds if trail.wants_slow_kinds(proposal.size) else chooser.quick)
        if not (proposals := chooser.survivors(proposals, fold + 1, rival)):
            return
    best = min(proposals, key=lambda each: chooser.merit(each).cost)
    if trail.wants_slow_kinds(best.size):
        best = yield from _shorten(chooser, best, trail.sizes())
    best = chooser.refined(best)
    merit = chooser.merit(best)
    if rival and lead is not None:
        standing = chooser.merit(rival)
        if chooser.long and chooser.price == SIZE_PRICE and len(best.subsets[0]) > 2 * len(rival.subsets[0]):
            lead = max(lead, LEAD_OVER_SMALLER)
        if merit.cost >= standing.cost - lead * chooser.appraiser().doubt(merit, standing):
            return
    ranking = yield from trail.rank(len(chooser.splits))
    yield _lead(chooser, best, ranking[: best.size])


def _shorten(chooser: Chooser, proposal: Proposal, sizes: list[int | None]) -> Generator[Request, Any, Proposal]:
    """A large proposal that won with the slow kinds' help may do as well with fewer features and the same help."""
    if (proposal.size or 0) > SHORT:
        for size in reversed(sizes[:-1]):
            yield Fits(len(chooser.splits))
            shorter = chooser.fixed([subset[:size] for subset in proposal.subsets], chooser.long)
            chooser.add_slow_kinds(shorter)
            merit, standing = chooser.merit(shorter), chooser.merit(proposal)
            if merit.cost <= standing.cost:
                proposal = shorter
            elif merit.cost > standing.cost + chooser.appraiser().doubt(merit, standing):
                break  # A size that is worse by less may only have been unlucky.
    return proposal


def _finish(chooser: Chooser) -> Steps:
    """The leader gets the slow kinds of model too. A budget that ends meanwhile leaves it as it was."""
    leader = chooser.leader
    assert leader
    if leader.rough or any(kind.name not in leader.grades and chooser.suited(kind, 1) for kind in chooser.kinds):
        yield Fits(1)
        fuller = chooser.refined(leader)
        chooser.add_slow_kinds(fuller)
        yield _lead(chooser, fuller, chooser.ranking)


def _lead(chooser: Chooser, proposal: Proposal, ranking: Ints) -> Scored:
    chooser.leader, chooser.ranking = proposal, ranking
    mask = np.zeros(chooser.features, bool)
    mask[ranking] = True
    return Scored(mask, chooser.merit(proposal).cost)
