"""Readers, and the table that they produce."""
