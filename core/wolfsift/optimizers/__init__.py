"""The registry. A method listed here is in the spec, the API, the command line and the shared tests."""

from typing import TYPE_CHECKING

from wolfsift.optimizers.base import Optimizer
from wolfsift.optimizers.ibgwo import Ibgwo1, Ibgwo2, Ibgwo3, Ibgwo4
from wolfsift.options import one_of

REGISTRY: dict[str, type[Optimizer]] = {
    method.model_fields["name"].default: method
    for method in (
        Ibgwo1,
        Ibgwo2,
        Ibgwo3,
        Ibgwo4,
    )
}
DEFAULT_OPTIMIZER = Ibgwo4()

if TYPE_CHECKING:
    AnyOptimizer = Optimizer
else:
    AnyOptimizer = one_of(REGISTRY.values())
