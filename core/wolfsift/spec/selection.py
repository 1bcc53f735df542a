"""Every option of a selection, with its range and its default."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from wolfsift.data.encoded import Encoding
from wolfsift.data.spec import TableSpec
from wolfsift.optimizers import DEFAULT_OPTIMIZER, AnyOptimizer
from wolfsift.options import Column, Options
from wolfsift.spec.models import AnyModel, AutoModel, Knn, Model
from wolfsift.spec.presets import Preset, with_preset
from wolfsift.splits.folds import Holdout
from wolfsift.tasks import TASKS

ScoringName = Literal["accuracy", "balanced_accuracy", "f1", "mcc", "roc_auc", "average_precision", "r2"]
Folds = Annotated[int, Field(ge=2, le=1000)]


def _refuse_splitter(given: Any) -> Any:
    if hasattr(given, "get_n_splits"):
        raise ValueError(
            f"a {type(given).__name__} fits only WolfSelector(cv=...). Elsewhere give the number of folds, as "
            'fitness={"cv": 4} or validation={"folds": 4}: they are stratified, and follow `groups` and `time`'
        )
    return given


class FitnessSpec(Options):
    """How a search scores a subset: error_weight x error + (1 - error_weight) x the share of features kept."""

    model: AnyModel | None = None
    """By default `auto` under the optimizer `auto`, and `knn` under the others or if `k` is given."""
    k: int | None = Field(None, ge=1, le=1000)
    """The number of neighbours, 5 by default. Giving it makes `knn` the default model."""
    cv: Folds | Literal["loo"] | Holdout = 5
    """A number of folds, leave-one-out, or one hold-out split."""
    scoring: ScoringName = "balanced_accuracy"
    """The error is 1 minus this. Regression has r2 alone."""
    error_weight: float = Field(0.99, gt=0, le=1)
    scale: Literal["robust", "standard", "minmax", "none"] = "robust"
    """`robust` is `standard`, once wild cells and new values far outside the training range have been brought in."""
    blanks: Literal["evidence", "ignore", "mean"] | None = None
    """Whether being blank may predict. `mean` only imputes, and is the default under any scale but `robust`."""
    decision: Literal["suited", "own"] | None = None
    """Whether the predicted class suits the scoring, or is the model's own, as by default for `knn` and, under any
    scale but `robust`, for the other named models."""
    resplit: bool = False
    """Give each of `runs` its own split. Their fitness then differs partly by luck."""

    @field_validator("cv", mode="wrap")
    @classmethod
    def _explain_cv(cls, cv: Any, validate: Any) -> Any:
        try:
            return validate(_refuse_splitter(cv))
        except ValidationError:
            raise ValueError(
                'give a number of folds from 2 to 1000, "loo", or a share between 0 and 1 as {"holdout": 0.2}'
            ) from None

    @property
    def neighbours(self) -> int:
        return self.k or 5

    @property
    def encoding(self) -> Encoding:
        return Encoding(self.scale, self.blanks or ("evidence" if self.scale == "robust" else "mean"))


class Budget(Options):
    """Limits on each search, which then returns its best so far."""

    evaluations: int | None = Field(None, ge=1, le=10**12)
    seconds: float | None = Field(None, gt=0, le=10**9)
    """Only a search that this stops may differ when repeated."""


class Validation(Options):
    """The outer folds, whose rows no search sees."""

    folds: Folds = 5
    repeats: int = Field(1, ge=1, le=100)
    model: AnyModel | None = None
    """The model that is judged; `fitness.model` unless named."""
    max_rows: int = Field(20_000, ge=20, le=10**9)
    """The judged model is fitted on at most this many rows. Every held-out row is still scored."""

    _check_whole = model_validator(mode="before")(_refuse_splitter)
    _check_folds = field_validator("folds", mode="before")(_refuse_splitter)


class ProtocolSpec(Options):
    """The fields that are independent of the table and of the optimizer, which a study's jobs share."""

    max_features: int | None = Field(None, ge=1, le=10**9)
    """A hard cap on the size of every candidate."""
    min_features: int = Field(1, ge=1, le=10**9)
    """Equal to `max_features`, it gives an exact size."""
    require: list[Column] = []
    """Features that are always kept: names, or positions as in `indices`."""
    fitness: FitnessSpec = FitnessSpec()
    runs: int = Field(1, ge=1, le=1000)
    """Independent searches on all rows. The fittest is the answer."""
    budget: Budget = Budget()
    seed: int = Field(0, ge=0, lt=2**63)
    max_rows: int = Field(3000, ge=20, le=10**9)
    """Beyond this many rows, a search looks at a stratified sample that keeps rare classes."""
    positive_class: str | bool | int | float | None = None
    """Of two classes, the one that F1, precision and sensitivity refer to. By default 1, true or yes; else the one
    not named like a control; else the rarer."""
    validation: Validation | None = Validation()
    """null skips the estimate, and `held_out` is then null."""
    preset: Preset | None = None
    """A paper's protocol. It fills in the fields that are left out."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, fields: Any) -> Any:
        return with_preset(fields)

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.min_features > (self.max_features or self.min_features):
            raise ValueError(f"min_features is {self.min_features}, which is above max_features, {self.max_features}")
        return self


class SearchSpec(ProtocolSpec):
    """The fields that are independent of the table."""

    optimizer: AnyOptimizer = DEFAULT_OPTIMIZER

    @model_validator(mode="after")
    def _settle_model(self) -> Self:
        chooses = self.optimizer.chooses_model
        if self.fitness.model is None:
            model = AutoModel() if chooses and self.fitness.k is None else Knn()
            self.__dict__["fitness"] = self.fitness.model_copy(update={"model": model})
        if isinstance(self.delivered_model, Knn) or isinstance(self.searched_model, Knn):
            self.__dict__["fitness"] = self.fitness.model_copy(update={"k": self.fitness.neighbours})
        if isinstance(self.fitness.model, AutoModel) and not chooses:
            raise ValueError(
                f"fitness.model: {self.optimizer.name} needs one model to search with, such as knn. "
                'To have its subset judged by the best model, set validation.model to "auto"'
            )
        return self

    @property
    def chooses(self) -> bool:
        """Whether inner folds choose among the subsets of several trails."""
        return self.optimizer.chooses_model and not isinstance(self.fitness.model, Knn)

    @property
    def most_iterations(self) -> int:
        trails = getattr(self.optimizer, "trails", ())
        return min(self.optimizer.iterations, len(trails)) if self.chooses else self.optimizer.iterations

    @property
    def searched_model(self) -> Model:
        assert self.fitness.model
        return self.fitness.model

    @property
    def delivered_model(self) -> Model:
        return (self.validation and self.validation.model) or self.searched_model


class Spec(SearchSpec, TableSpec):
    @model_validator(mode="after")
    def _match_scoring_to_task(self) -> Self:
        scorings = TASKS[self.task].scorings
        if "scoring" not in self.fitness.model_fields_set:
            self.__dict__["fitness"] = self.fitness.model_copy(update={"scoring": scorings[0]})
        if self.fitness.scoring not in scorings:
            raise ValueError(
                f"fitness.scoring: {self.fitness.scoring} does not apply to {self.task}. "
                f"Choose from {', '.join(scorings)}"
            )
        return self
