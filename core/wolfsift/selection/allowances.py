"""How much of a table each step looks at and keeps. Searches obey these, and the forecast counts on them."""

from wolfsift.selection.plan import Outline
from wolfsift.spec.models import AutoModel
from wolfsift.spec.selection import Validation

CHOOSING_CELLS, HUNTING_CELLS = 2**24, 150_000_000
"""Beyond this many rows x encoded columns, `auto` screens a table before it makes any of it dense."""
MOST_INNER_FOLDS = 10
"""Every ranking is made afresh in each."""
CALIBRATION_FOLDS = 4
PANEL_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 200, 500, 1000, 2000, 5000)
KEPT_CELLS, FEWEST_CLASSES = 2**20, 10
"""Beyond this many rows x repeats x classes, fewer classes have their grades and probabilities stored."""
SIZE_CELLS = 2**16
"""Beyond this many grades for one model, the smaller panels keep none."""
TESTED_ROWS, TESTED_CELLS, CLASS_CELLS = (3000, 20_000), 20_000_000, 8
"""For q-values a long table is sampled down to about so many cells, where a class counts as several features."""


def rows_learnt(plan: Outline, columns: int) -> int:
    """The most rows that a model of so many encoded columns learns from."""
    cells = 2**25 if isinstance(plan.spec.delivered_model, AutoModel) else 150_000_000
    return min((plan.spec.validation or Validation()).max_rows, max(200, cells // columns))


def classes_kept(plan: Outline) -> int:
    """The most classes whose grades and probabilities a trial stores."""
    return max(FEWEST_CLASSES, KEPT_CELLS // (len(plan.rows) * (plan.spec.validation or Validation()).repeats))


def rows_tested(plan: Outline) -> int:
    fewest, most = TESTED_ROWS
    return min(most, max(fewest, TESTED_CELLS // max(len(plan.features), CLASS_CELLS * plan.task.slots)))
