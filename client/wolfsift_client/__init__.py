"""The Python client of a Wolfsift server."""

from wolfsift_client.client import Client
from wolfsift_client.errors import NoResult, ServerError, Unreachable

__all__ = ["Client", "NoResult", "ServerError", "Unreachable"]
