"""The selected features, each with its evidence."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from wolfsift.optimizers.auto.trails import LARGEST
from wolfsift.selection.explain.absence import losses
from wolfsift.selection.explain.contrasts import Contrasts
from wolfsift.selection.explain.effects import measure_effects
from wolfsift.selection.explain.survey import survey
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.plan import Plan
from wolfsift_contract.explanation import RankedFeature

LONG_LIST, HEAD = 500, 20
"""Of a longer list than this, only the head has effects and stand-ins: they would cost much of what its search did.
The default optimizer's search is slower, and any list of its own has them all."""
_RANKING = TypeAdapter(list[RankedFeature])


def explain_features(plan: Plan, ranking: Sequence[dict[str, Any]], folds: Sequence[Outcome]) -> list[RankedFeature]:
    """`ranking` has the fields of each `FeatureReport`."""
    indices, contrasts = [feature["index"] for feature in ranking], Contrasts(plan)
    features = plan.positions.searchsorted(indices)
    longest = LARGEST + np.count_nonzero(plan.required) if plan.spec.optimizer.chooses_model else LONG_LIST
    leading = features if len(features) <= longest else features[:HEAD]
    found, effects = survey(plan, contrasts, features, leading), measure_effects(plan, contrasts, leading)
    details: list[dict[str, Any]] = [
        {"effects": each, "stand_ins": [_stand_in(plan, *pair) for pair in pairs]}
        for each, pairs in zip(effects.values(), found.stand_ins, strict=True)
    ]
    trials = [fold.trial for fold in folds if fold.trial]
    for detail, loss in zip(details, losses(plan, trials, indices).tolist(), strict=False):
        detail["loss_without"] = loss
    entries = zip(ranking, found.q_values[features].tolist(), chain(details, repeat({})), strict=False)
    return _RANKING.validate_python({**feature, "q_value": q_value, **detail} for feature, q_value, detail in entries)


def _stand_in(plan: Plan, feature: int, correlation: float) -> dict[str, Any]:
    index = int(plan.positions[feature])
    return {"index": index, "name": plan.table.names[index], "correlation": correlation}
