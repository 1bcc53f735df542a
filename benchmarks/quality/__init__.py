"""How good the selected features are on unseen rows, beside the usual selectors."""
