"""A selection as a scikit-learn transformer."""

import warnings
from dataclasses import replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, TimeSeriesSplit, check_cv
from sklearn.utils import Tags
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from wolfsift.arrays import Bools, Ints
from wolfsift.data.reader import read_table
from wolfsift.data.table import Table
from wolfsift.limits import DEFAULT_LIMITS, Limits
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.parallel.cores import check_n_jobs
from wolfsift.selection.plan import Plan
from wolfsift.selection.run import run_plan
from wolfsift.spec.selection import FitnessSpec, Spec
from wolfsift.splits.folds import Holdout
from wolfsift.splits.rows import Side
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.frames import as_pandas

MOST_SPLITS = 1000


class WolfSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that a search chooses. A parameter left as None has the spec's default.

    Parameters
    ----------
    optimizer, max_features, task, seed
        The spec's fields of these names. A regressor as `model` implies the task. `random_state` will do for `seed`.
    model, scoring, cv
        The fields of the spec's `fitness`. `model` may also be any scikit-learn estimator, and `cv` any of its
        splitters, or a list of (train, test) positions.
    validation
        None skips the nested estimate, as the caller usually cross-validates. `{}` turns it on.
    n_jobs
        The cores that share the searches, of which there are several with `runs` or `validation`. -1 is all.
    limits
        `wolfsift.limits.Limits`, to admit a larger table.
    **fields
        Any other field of the spec, such as `runs`, `require` or `budget`.

    Attributes
    ----------
    support_
        A truth value for each column of X.
    report_
        The whole `Report`.
    """

    def __init__(
        self,
        *,
        optimizer: Any = None,
        max_features: int | None = None,
        task: str | None = None,
        seed: int | None = None,
        model: Any = None,
        scoring: str | None = None,
        cv: Any = None,
        validation: Any = None,
        n_jobs: int | None = None,
        limits: Limits | None = None,
        **fields: Any,
    ) -> None:
        self.optimizer, self.max_features, self.task, self.seed = optimizer, max_features, task, seed
        self.model, self.scoring, self.cv, self.validation = model, scoring, cv, validation
        self.n_jobs, self.limits, self._fields = n_jobs, limits, fields

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search for a subset. Rows that share a value of `groups` never straddle a split."""
        check_n_jobs(self.n_jobs)
        spec, splitter = self._spec()
        # A frame goes to the reader whole, since its names and types say what each column holds.
        frame = as_pandas(X)
        _check_order(frame, y=y, groups=groups)
        name = getattr(y, "name", None)
        X, y = validate_data(
            self,
            X if frame is None else frame,
            y,
            skip_check_array=frame is not None,
            accept_sparse=("csr", "csc"),
            dtype=None,
            ensure_all_finite="allow-nan",
            ensure_min_samples=2,
        )
        check_consistent_length(X, y, groups)
        if frame is not None:
            y = pd.Series(y.array if isinstance(y, pd.Series) else column_or_1d(y, warn=True), frame.index, name=name)
        table = read_table(
            X,
            spec,
            y,
            groups=None if groups is None else _group_codes(groups),
            times=np.arange(len(y), dtype=float) if isinstance(splitter, TimeSeriesSplit) else None,
            limits=self.limits or DEFAULT_LIMITS,
        )
        sides = None if splitter is None else _sides(splitter, table, len(y))
        if sides is not None and len(sides) > 1:
            spec = spec.model_copy(update={"fitness": spec.fitness.model_copy(update={"cv": len(sides)})})
        plan = Plan(table, spec)
        plan.rows = replace(plan.rows, sides=sides)
        self.report_ = run_plan(plan, Watcher(), self.n_jobs)
        self.support_ = np.isin(np.arange(self.n_features_in_), self.report_.indices)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns. A polars or Arrow table stays one, and `set_output` keeps every column's type."""
        frame, wanted = nw.from_native(X, pass_through=True), _get_output_config("transform", self)["dense"]
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame) or (isinstance(X, pd.DataFrame) and wanted != "polars"):
            return super().transform(X)
        check_is_fitted(self)
        validate_data(self, pd.DataFrame(columns=frame.collect_schema().names()), skip_check_array=True, reset=False)
        kept = (frame.collect() if isinstance(frame, nw.LazyFrame) else frame)[:, self.get_support(True).tolist()]
        return {"default": kept.to_native, "pandas": kept.to_pandas, "polars": kept.to_polars}[wanted]()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._fields

    def set_params(self, **params: Any) -> Self:
        others = {"random_state", *Spec.model_fields, *FitnessSpec.model_fields, *self._fields} - set(
            self._get_param_names()
        )
        self._fields = self._fields | {name: params.pop(name) for name in others & params.keys()}
        return super().set_params(**params)

    def _spec(self) -> tuple[Spec, Any]:
        """The spec, and the splits that `cv` gives in scikit-learn's way, if it does."""
        given = {
            name: value.tolist() if isinstance(value, np.ndarray | np.generic | pd.Index) else value
            for name, value in self.get_params(deep=False).items()
            if value is not None and name not in ("limits", "n_jobs")
        }
        if "random_state" in given:
            if "seed" in given or not isinstance(given["random_state"], int):
                raise InvalidInput("random_state is another name for seed. Give one of them, as a whole number.")
            given["seed"] = given.pop("random_state")
        if hasattr(self.model, "__sklearn_tags__") and is_regressor(self.model):
            given.setdefault("task", "regression")
        fitness = dict(given.pop("fitness", {})) | {
            name: given.pop(name) for name in FitnessSpec.model_fields if name in given
        }
        splitter = None
        if isinstance(fitness.get("cv"), LeaveOneOut | LeaveOneGroupOut):
            fitness["cv"] = "loo"
        elif not isinstance(fitness.get("cv", 5), int | float | str | dict | Holdout):
            splitter = check_cv(fitness.pop("cv"))
        return Spec.parse(given | {"validation": self.validation} | ({"fitness": fitness} if fitness else {})), splitter

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _check_order(frame: Any, **others: Any) -> None:
    """scikit-learn pairs by position, so the next step of a pipeline would pair them wrongly even if we did not."""
    for name, other in others.items():
        if frame is not None and isinstance(other, pd.Series | pd.DataFrame):
            ours, theirs = frame.index, other.index
            if not ours.equals(theirs) and ours.isin(theirs).all() and theirs.isin(ours).all():
                raise InvalidInput(
                    f"X and {name} have the same index in different orders. Align them with {name}.loc[X.index], "
                    f"or pass {name}.to_numpy() to pair them by position."
                )


def _sides(splitter: Any, table: Table, rows: int) -> Any:
    """The splitter sees every row of X, as it may refer to them by position, and those with no label then drop out."""
    kept = table.row_numbers - 1
    nearest = np.searchsorted(kept, np.arange(rows)).clip(max=len(kept) - 1)
    groups = None if table.groups is None else table.groups[nearest]
    with warnings.catch_warnings():
        if table.summary.design and table.summary.design.groups_from != "given":
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splits = splitter.split(np.zeros((rows, 1)), table.labels[nearest], groups)
    sides = list[Any]()
    for train, test in splits:
        if len(sides) == MOST_SPLITS:
            raise InvalidInput(f"cv: the splitter makes more than {MOST_SPLITS:,} splits. Choose one that makes fewer.")
        side = np.full(rows, Side.NEITHER, np.uint8)
        side[train], side[test] = Side.TRAIN, Side.TEST
        sides.append(side[kept])
    if not sides:
        raise InvalidInput("cv: there are no splits. If it is a generator, it was used up: give a list.")
    return np.stack(sides)


def _group_codes(groups: Any) -> Ints:
    codes, _ = pd.factorize(column_or_1d(groups), sort=True)
    if (codes < 0).any():
        raise InvalidInput(f"groups: the value at position {codes.argmin()} is missing. Every row needs a group.")
    return codes
