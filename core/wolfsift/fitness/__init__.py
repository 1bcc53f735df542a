"""Scoring a batch of masks."""
