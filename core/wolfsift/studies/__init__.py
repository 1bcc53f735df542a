"""Comparing optimizers over datasets, on the same splits and seeds."""
