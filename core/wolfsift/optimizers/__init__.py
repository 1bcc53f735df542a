"""The registry. A method listed here is in the spec, the API, the command line and the shared tests."""

from typing import TYPE_CHECKING

from wolfsift.optimizers.auto import Auto
from wolfsift.optimizers.balo import Balo
from wolfsift.optimizers.base import Optimizer
from wolfsift.optimizers.bba import Bba
from wolfsift.optimizers.bda import Bda
from wolfsift.optimizers.bgsa import Bgsa
from wolfsift.optimizers.bgwo import Bgwo
from wolfsift.optimizers.bgwopso import Bgwopso
from wolfsift.optimizers.bhho import Bhho
from wolfsift.optimizers.bpso import Bpso
from wolfsift.optimizers.bssa import Bssa
from wolfsift.optimizers.btlbo import Btlbo
from wolfsift.optimizers.bwoa import Bwoa
from wolfsift.optimizers.emary import Bgwo1, Bgwo2
from wolfsift.optimizers.hgdgwo import Hgdgwo1, Hgdgwo2, Hgdgwo3
from wolfsift.optimizers.htgwps import Htgwps
from wolfsift.optimizers.ibgwo import Ibgwo1, Ibgwo2, Ibgwo3, Ibgwo4
from wolfsift.optimizers.random_search import RandomSearch
from wolfsift.options import one_of

REGISTRY: dict[str, type[Optimizer]] = {
    method.model_fields["name"].default: method
    for method in (
        Auto,
        Ibgwo1,
        Ibgwo2,
        Ibgwo3,
        Ibgwo4,
        Hgdgwo1,
        Hgdgwo2,
        Hgdgwo3,
        Bgwo,
        Bgwo1,
        Bgwo2,
        Bpso,
        Bgwopso,
        Htgwps,
        Bwoa,
        Bda,
        Balo,
        Bgsa,
        Btlbo,
        Bhho,
        Bba,
        Bssa,
        RandomSearch,
    )
}
DEFAULT_OPTIMIZER = Auto()

if TYPE_CHECKING:
    AnyOptimizer = Optimizer
else:
    AnyOptimizer = one_of(REGISTRY.values())
