"""The models that can score a subset, chosen by name."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, SerializeAsAny, WrapValidator, field_serializer

from wolfsift.options import Options, one_of
from wolfsift.tasks import Task


class Model(Options):
    name: str

    def build(self, task: Task, seed: int) -> Any:
        """A fresh scikit-learn estimator. Each imports its own, as the default model needs none."""
        raise NotImplementedError


class AutoModel(Model):
    """Ridge regression, kernel ridge and boosted trees: the blend of them that inner folds prefer."""

    name: Literal["auto"] = "auto"
    among: list[Literal["ridge", "kernel_ridge", "boosted_trees"]] = Field(
        ["ridge", "kernel_ridge", "boosted_trees"], min_length=1, max_length=3
    )
    """Ridge regression steps in wherever none of these suits the table's shape."""


class Knn(Model):
    """k nearest neighbours, on Wolfsift's own kernel. `fitness.k` sets k."""

    name: Literal["knn"] = "knn"


class Svm(Model):
    """A support vector machine."""

    name: Literal["svm"] = "svm"
    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    C: float = Field(1.0, gt=0, le=1e4)
    gamma: Literal["scale"] | Annotated[float, Field(gt=0, le=1e3)] = "scale"

    def build(self, task: Task, seed: int) -> Any:
        from sklearn.svm import SVC, SVR

        # libsvm has no limit of its own, and can run for days on unscaled columns.
        return task.either(SVC, SVR)(kernel=self.kernel, C=self.C, gamma=self.gamma, max_iter=10**6)


class Logistic(Model):
    """Logistic regression; ridge regression when the task is regression."""

    name: Literal["logistic"] = "logistic"
    C: float = Field(1.0, ge=1e-6, le=1e6)

    def build(self, task: Task, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression, Ridge

        return task.either(LogisticRegression(C=self.C, max_iter=1000), Ridge(alpha=1 / self.C))


class Forest(Model):
    """A random forest."""

    name: Literal["random_forest"] = "random_forest"
    n_estimators: int = Field(100, ge=1, le=2000)
    max_depth: int | None = Field(None, ge=1, le=1000)

    def build(self, task: Task, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = task.either(RandomForestClassifier, RandomForestRegressor)
        return kind(self.n_estimators, max_depth=self.max_depth, random_state=seed)


class BoostedTrees(Model):
    """Gradient-boosted trees."""

    name: Literal["boosted_trees"] = "boosted_trees"
    n_estimators: int = Field(100, ge=1, le=2000)
    learning_rate: float = Field(0.1, gt=0, le=1)
    max_leaf_nodes: int = Field(15, ge=2, le=1000)
    min_samples_leaf: int = Field(5, ge=1, le=10**6)

    def build(self, task: Task, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        kind = task.either(HistGradientBoostingClassifier, HistGradientBoostingRegressor)
        shape = self.model_dump(exclude={"name", "n_estimators"})
        return kind(max_iter=self.n_estimators, **shape, early_stopping=False, random_state=seed)


class Network(Model):
    """A small neural network."""

    name: Literal["mlp"] = "mlp"
    hidden_layer_sizes: list[Annotated[int, Field(ge=1, le=512)]] = Field([32], min_length=1, max_length=4)
    alpha: float = Field(1e-2, ge=0, le=1e3)
    max_iter: int = Field(200, ge=1, le=5000)

    def build(self, task: Task, seed: int) -> Any:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        # On tables this small L-BFGS converges where Adam has barely started.
        kind = task.either(MLPClassifier, MLPRegressor)
        return kind(**self.model_dump(exclude={"name"}), solver="lbfgs", random_state=seed)


class OwnEstimator(Model):
    """A scikit-learn estimator that the caller built. JSON cannot express one, so only the library has it."""

    name: Literal["estimator"] = "estimator"
    estimator: Any

    def build(self, task: Task, seed: int) -> Any:
        from sklearn.base import clone

        fresh = clone(self.estimator)
        unseeded = [key for key, value in fresh.get_params().items() if key.endswith("random_state") and value is None]
        return fresh.set_params(**dict.fromkeys(unseeded, seed))

    @field_serializer("estimator", when_used="json")
    def _describe(self, estimator: Any) -> str:
        return repr(estimator)


def _admit_estimator(choice: Any, validate: Any) -> Any:
    if isinstance(choice, Model):
        return choice
    return OwnEstimator(estimator=choice) if hasattr(choice, "fit") else validate(choice)


_ADVICE = (
    ". For gradient boosting, as in LightGBM or XGBoost, that is boosted_trees. "
    "The Python library also takes any scikit-learn estimator object"
)

if TYPE_CHECKING:
    AnyModel = Model
else:
    AnyModel = SerializeAsAny[
        Annotated[
            one_of([AutoModel, Knn, Svm, Logistic, Forest, BoostedTrees, Network], _ADVICE),
            WrapValidator(_admit_estimator),
        ]
    ]
