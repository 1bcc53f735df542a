import pytest
from sklearn.model_selection import StratifiedKFold

from wolfsift.spec.envelope import Envelope
from wolfsift.spec.selection import Spec
from wolfsift_contract.errors import InvalidInput


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"cv": StratifiedKFold(4)}, "cv: no such option (did you mean fitness.cv?)"),
        ({"fitness": {"cv": StratifiedKFold(4)}}, "fitness.cv: a StratifiedKFold fits only WolfSelector(cv=...)"),
        ({"validation": StratifiedKFold(4)}, 'validation={"folds": 4}'),
        ({"validation": {"folds": StratifiedKFold(4)}}, "give the number of folds"),
        ({"fitness": {"cv": 1}}, 'fitness.cv: give a number of folds from 2 to 1000, "loo", or'),
        ({"model": "lightgbm"}, "did you mean fitness.model or validation.model?"),
        ({"fitness": {"model": "lightgbm"}}, "fitness.model: there is no 'lightgbm'. Choose from auto, knn,"),
        ({"validation": {"model": "xgboost"}}, "that is boosted_trees"),
        ({"optimizer": {"population": 5}}, "optimizer: give a name, or an object with `name`. Choose from auto,"),
        ({"optimizer": {"name": ["bpso"]}}, "optimizer: give a name"),
        ({"max_feature": 3}, "max_feature: no such option (did you mean max_features?)"),
        ({"fitness": {"scorng": "f1"}}, "did you mean fitness.scoring?"),
        ({"target": 1.5}, "target: it must be a whole number, or text"),
        ({"fitness": {"model": {"name": "svm", "gamma": "auto"}}}, "gamma: it must be 'scale', or a number"),
    ],
)
def test_a_fault_in_a_spec_is_told_plainly(fields, words):
    with pytest.raises(InvalidInput) as raised:
        Spec.parse(fields)
    assert words in str(raised.value)
    assert "Input" not in str(raised.value)


@pytest.mark.parametrize(
    "secret", ["hunter2", "whsec_aHVudGVyMg==", "whsec_" + "hunter2!" * 4, "hunter22" * 4, "whsec_" + "hunter22" * 11]
)
def test_a_secret_that_cannot_sign_is_refused_and_not_quoted(secret):
    with pytest.raises(InvalidInput, match=r"callback\.secret: write whsec_") as raised:
        Envelope.parse({"callback": {"url": "https://a.example/", "secret": secret}})
    assert secret not in str(raised.value)
