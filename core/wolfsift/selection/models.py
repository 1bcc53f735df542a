"""From the spec's models to the things that search, choose and learn with them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wolfsift.arrays import Floats, Ints, Labels
from wolfsift.data.encoded import Encoded
from wolfsift.fitness.neighbours import Neighbours
from wolfsift.fitness.predictor import Predictor
from wolfsift.learners.base import Learner
from wolfsift.learners.blend import KINDS, Blend, Named
from wolfsift.learners.calibration import calibrate
from wolfsift.learners.neighbours import Voters
from wolfsift.optimizers.auto.chooser import Chooser, Proposal
from wolfsift.selection.allowances import MOST_INNER_FOLDS
from wolfsift.selection.plan import Plan, Stream
from wolfsift.spec.models import AutoModel, Knn, Model
from wolfsift.splits.folds import Holdout, Splits, inner_splits
from wolfsift.splits.rows import Rows
from wolfsift.tasks.metrics import GRADED
from wolfsift_contract.models import Calibration, ModelChoice


def predictor_for(plan: Plan, model: Model, encoded: Encoded, folds: Ints, checkpoint: Callable[[], None]) -> Predictor:
    if isinstance(model, Knn):
        return Neighbours(encoded, folds, plan.spec.fitness.neighbours, checkpoint)
    from wolfsift.fitness.estimators import Estimators  # Brings scikit-learn, a second's import.

    return Estimators(encoded, folds, _builder(plan, model), plan.spec.fitness.scoring in GRADED, checkpoint)


def learner_for(plan: Plan, model: Model, choice: ModelChoice | None = None) -> Learner:
    if isinstance(model, AutoModel):
        assert choice
        return partial(Blend.fit, members=choice.parameters, balanced=_balanced(plan))
    if isinstance(model, Knn):
        return partial(Voters.fit, k=plan.spec.fitness.neighbours)
    from wolfsift.learners.estimator import FittedEstimator

    return partial(FittedEstimator.fit, build=_builder(plan, model))


def chooser_for(plan: Plan, model: Model, encoded: Encoded, splits: Splits, checkpoint: Callable[[], None]) -> Chooser:
    if isinstance(model, AutoModel):
        kinds = [kind for name, kind in KINDS.items() if name in model.among]
    else:
        kinds = [Named(learner_for(plan, model))]
    return Chooser(encoded, splits, kinds, _balanced(plan), checkpoint)


def choice_splits(plan: Plan, rows: Rows, rng: np.random.Generator) -> Splits:
    """`fitness.cv`, as far as a choice among trails can follow it."""
    cv = plan.spec.fitness.cv
    if isinstance(cv, Holdout):
        return inner_splits(rows, max(2, round(1 / cv.holdout)), rng)[-1:]
    return inner_splits(rows, min(cv, MOST_INNER_FOLDS) if isinstance(cv, int) else MOST_INNER_FOLDS, rng)


def choice_of(
    plan: Plan, model: Model, chooser: Chooser, proposal: Proposal, shares: Floats
) -> tuple[ModelChoice, Floats]:
    """The proposal's best model, and its grades for the chooser's scored rows."""
    if chooser.named:
        choice, grades = named_choice(plan, model), np.concatenate(proposal.grades[Named.name], axis=1)[0]
    else:
        merit = chooser.merit(proposal)
        choice = ModelChoice(name="+".join(merit.members), parameters=chooser.members(merit))
        grades = merit.grades + chooser.answers.mean
    choice.calibration = calibration_of(plan, grades, chooser.encoded.labels[chooser.scored()], shares)
    return choice, grades


def named_choice(plan: Plan, model: Model) -> ModelChoice:
    neighbours = {"k": plan.spec.fitness.neighbours} if isinstance(model, Knn) else {}
    return ModelChoice(name=model.name, parameters=model.model_dump(mode="json", exclude={"name"}) | neighbours)


def calibration_of(plan: Plan, grades: Floats, labels: Labels, shares: Floats) -> Calibration | None:
    if not plan.task.classes:
        return None
    return calibrate(grades, labels, plan.task, shares, plan.spec.fitness.scoring, plan.positive)


def class_shares(plan: Plan, rows: Rows) -> Floats:
    counts = np.bincount(rows.strata, minlength=plan.task.slots)
    return np.maximum(counts, 1e-9) / counts.sum()


def _balanced(plan: Plan) -> bool:
    return plan.spec.fitness.scoring != "accuracy"


def _builder(plan: Plan, model: Model) -> Callable[[], object]:
    return partial(model.build, plan.task, int(plan.rng(Stream.MODEL).integers(2**31)))
