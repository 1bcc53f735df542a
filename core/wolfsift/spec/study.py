"""A study, and the ordinary jobs that it stands for."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from wolfsift.data.spec import TableSpec
from wolfsift.optimizers import AnyOptimizer
from wolfsift.optimizers.base import MAX_ITERATIONS
from wolfsift.spec.models import AutoModel, Knn
from wolfsift.spec.presets import with_preset
from wolfsift.spec.selection import FitnessSpec, ProtocolSpec, Spec
from wolfsift.tasks import TASKS
from wolfsift_contract.datasets import TableSummary

Label = Annotated[str, Field(min_length=1, max_length=100)]


class StudySpec(ProtocolSpec):
    """One job for each dataset and optimizer, all on the same splits and seeds.

    Methods meet at equal iterations, as in the papers. With `budget.evaluations` they meet at equal evaluations:
    each method's `iterations` is then set to what that budget pays for.
    """

    datasets: list[str] = Field(min_length=1, max_length=100)
    """Dataset ids. Each brings its own table fields."""
    optimizers: dict[Label, AnyOptimizer] = Field(min_length=1, max_length=50)
    """Label to optimizer, so that variants of one method can meet. A list of names labels each by its name."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, fields: Any) -> Any:
        names = fields.get("optimizers") if isinstance(fields, Mapping) else None
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            fields = {**fields, "optimizers": {name: name for name in names}}
        return with_preset(fields)

    @field_validator("datasets", mode="before")
    @classmethod
    def _refuse_tables(cls, datasets: Any) -> Any:
        if isinstance(datasets, list) and any(isinstance(each, Mapping) for each in datasets):
            raise ValueError("give ids. POST each URL or table to /datasets first, with its target")
        return datasets

    @field_validator("datasets")
    @classmethod
    def _refuse_repeats(cls, datasets: list[str]) -> list[str]:
        if len(set(datasets)) < len(datasets):
            raise ValueError("a dataset is listed twice, and would count twice in every test. List each once")
        return datasets

    def job_spec(self, label: str, table_spec: TableSpec, summary: TableSummary) -> Spec:
        """The job that runs one of `optimizers` on one dataset. Raises `InvalidInput` if they do not fit."""
        optimizer = self.optimizers[label]
        if self.budget.evaluations:
            # A budget alone would cut a costly method's schedule short, and leave a cheap one's share unspent.
            cost = optimizer.evaluations_per_iteration(summary.features)
            paid_for = math.ceil((self.budget.evaluations - optimizer.population) / cost)
            optimizer = optimizer.model_copy(update={"iterations": min(max(paid_for, 1), MAX_ITERATIONS)})
        fields = {name: getattr(self, name) for name in ProtocolSpec.model_fields}
        fields["fitness"] = self._shared_fitness()
        if self.fitness.scoring == FitnessSpec().scoring:
            fields["fitness"] = fields["fitness"].model_copy(update={"scoring": TASKS[table_spec.task].scorings[0]})
        return Spec.parse(fields | dict(TableSpec.within(table_spec)) | {"optimizer": optimizer.model_dump()})

    def _shared_fitness(self) -> FitnessSpec:
        """Optimizers have different default models, and a lead that came from the model would mislead."""
        all_choose = all(optimizer.chooses_model for optimizer in self.optimizers.values())
        if self.fitness.model or all_choose or (self.validation and isinstance(self.validation.model, AutoModel)):
            return self.fitness
        return self.fitness.model_copy(update={"model": Knn()})
