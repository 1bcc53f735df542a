"""Reports of every kind, each made once, and what every page must do."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import wolfsift
from tests.interfaces.tables import QUICK, planted
from tests.model.tables import clinic
from tests.support.browser import LAPTOP, PHONE, serious_faults
from wolfsift.spec.study import StudySpec
from wolfsift.studies.compare import compare

LOOK_ALIKES = [
    *(f"Plasma level at baseline visit {visit} by mass spectrometry (ng/mL)" for visit in (1, 2, 11)),
    *(f"血清クレアチニン濃度の測定値（{visit}回来院時の空腹時採血による）" for visit in "初二"),  # noqa: RUF001
    "ضغط الدم الانقباضي (mmHg) 2",
    "W" * 80,
]
ODD_CLASSES = ["مريض جدا (1)", "健康な対照群", "Stage IV adenocarcinoma with distant metastasis"]
CLIPPED_LABELS = """() => [...document.querySelectorAll('svg text')].filter(text => {
    const label = text.getBoundingClientRect(), chart = text.ownerSVGElement.getBoundingClientRect();
    return label.left < chart.left - 2 || label.right > chart.right + 2 || label.bottom > chart.bottom + 2;
}).map(text => text.textContent)"""


def select(*data, **fields):
    return wolfsift.select(*data, **{"optimizer": QUICK} | fields)


def _evidence():
    frame = clinic().assign(twin=lambda frame: frame.dose.round(1))
    return select(frame, target="outcome", max_features=3, require=["site"], positive_class="ill", ignore=["amount"])


def _noise():
    X, y = planted(features=52)
    return select(X.drop(columns="x2"), y, min_features=51)


def _large():
    X, y = planted(200, 2100, classes=100)
    X = X.add_prefix("ENSG00000").add_suffix("_a_transcript_with_a_long_description")
    return select(
        X, y, optimizer=QUICK | {"iterations": 1}, min_features=2000, max_features=2000, validation={"folds": 2}
    )


def _odd_names():
    X, y = planted(features=len(LOOK_ALIKES), classes=3)
    return select(
        X.set_axis(LOOK_ALIKES, axis=1), pd.Series(np.array(ODD_CLASSES)[y], name="التشخيص"), require=LOOK_ALIKES
    )


KINDS = {
    "evidence": _evidence,
    "noise": _noise,
    "regression": lambda: select(clinic(), target="amount", task="regression", ignore=["outcome"]),
    "not validated": lambda: select(*planted(), max_features=1, validation=None),
    "one evaluation": lambda: select(*planted(), budget={"evaluations": 1}),
    "odd names": _odd_names,
    "2,000 features and 100 classes": _large,
}


@cache
def _made(kind):
    return KINDS[kind]()


def report_of(kind):
    """A copy, which a test may change."""
    return _made(kind).model_copy(deep=True)


def study_of(jobs, **fields):
    """`jobs` has a report for each dataset, then for each label."""
    labels = list(next(iter(jobs.values())))
    spec = StudySpec.parse({"datasets": list(jobs), "optimizers": dict.fromkeys(labels, QUICK)} | fields)
    return compare(spec, {(dataset, label): job for dataset, row in jobs.items() for label, job in row.items()})


def scoring(report, score):
    """The same job, had it scored this."""
    return report.model_copy(update={"held_out": report.held_out.model_copy(update={report.scoring: score})})


@pytest.fixture
def page(browser):
    """A tab that fails the test if the browser complains of anything, such as a blocked script or fetch."""
    page, complaints = browser.new_page(viewport=LAPTOP), []
    page.on("console", lambda message: complaints.append(message.text))
    yield page
    page.close()
    assert complaints == []


def assert_usable(page):
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert page.evaluate(CLIPPED_LABELS) == []
    assert serious_faults(page) == []


def printed(page, selector):
    """The text of those that would be on the paper, whole."""
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    return page.locator(selector).evaluate_all(
        """all => all.filter(each => each.checkVisibility() && each.getBoundingClientRect().right <= 700)
            .map(each => each.textContent)"""
    )
