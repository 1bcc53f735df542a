"""What crosses the wire. It needs pydantic alone, and overlooks the fields that a later release adds."""

__version__ = "0.3.0"
