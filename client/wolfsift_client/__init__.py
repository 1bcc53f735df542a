"""The Python client of a Wolfsift service."""
