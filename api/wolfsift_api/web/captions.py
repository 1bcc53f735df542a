"""The words of the forms, where the spec's own are written for programmers. Any other field keeps the spec's."""

COLUMN_FIELDS = ("target", "groups", "time", "adjust", "ignore", "require", "read.categorical")
FALSE_MEANS = {"groups": "None: the rows are independent", "time": "None: order does not matter"}
DEFAULTS = {"fitness.scoring": "suits the target", "preset": "none"}
"""Where the schema's default alone would mislead."""

CAPTIONS: dict[str, tuple[str, str | None]] = {
    "target": ("Column to predict", ""),
    "task": ("It holds", ""),
    "positive_class": ("Positive class", "The one that sensitivity, precision and F1 refer to."),
    "groups": ("Keep rows together by", "Such as the patient. A group is never split between training and testing."),
    "time": ("Order rows by", "Such as a date. Each fold is then predicted from earlier rows only."),
    "adjust": ("Adjust for", "Such as the batch. What these explain does not count."),
    "ignore": ("Leave out", "Columns that must not be used, such as those recorded after the outcome."),
    "require": ("Always keep", "Features that the answer must include."),
    "max_features": ("Most features", "Left empty, the size is chosen from the data."),
    "min_features": ("Fewest features", "Equal to the most, it gives an exact size."),
    "fitness.scoring": ("Score to maximise", "Balanced accuracy suits classes, and R² a quantity."),
    "fitness.model": ("Model", "By default the best is chosen under the optimizer auto, and the others use knn."),
    "fitness.k": ("Neighbours (k)", None),
    "fitness.cv": ("Inner validation", "How a search scores a subset."),
    "fitness.error_weight": ("Weight of the error", "The rest of the weight is on the share of features kept."),
    "fitness.scale": ("Scaling", None),
    "fitness.blanks": ("Blank cells", None),
    "fitness.decision": ("Decision rule", None),
    "fitness.resplit": ("New split for each run", None),
    "budget.evaluations": ("Most evaluations", "A search then returns its best so far."),
    "budget.seconds": ("Most seconds", None),
    "max_rows": ("Most rows", None),
    "seed": ("Seed", "The same table, options and seed give the same result."),
    "validation": ("Estimate the score on held-out rows", "Without it, there is no score to quote and no verdict."),
    "validation.model": ("Model that is judged", "By default, the one that the search used."),
    "preset": ("A paper's protocol", "It fills in the fields that are left empty."),
    "read.header": ("First row holds names", ""),
    "read.decimal": ("Decimal mark", None),
    "read.separator": ("Separator", "One character, or the word tab."),
    "read.sheet": ("Worksheet or matrix", "A name, or a position from 0."),
    "read.transpose": ("Features are in rows", ""),
    "read.categorical": ("Treat as categories", "Whatever they look like, such as numbered sites."),
    "read.missing": ("Also count as missing", "One on each line, such as -9."),
    "hidden_layer_sizes": ("Hidden layers", "One size on each line."),
    "holdout": ("Share held out", ""),
    "C": ("C", None),
}
"""A label, and the help if it is not the spec's."""

CHOICES = {
    "classification": "Classes",
    "regression": "A quantity",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "mcc": "MCC",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "r2": "R²",
    ".": "Point",
    ",": "Comma",
    "number": "A number",
    "cv.integer": "Folds",
    "cv.loo": "Leave one out",
    "cv.object": "One hold-out split",
}
