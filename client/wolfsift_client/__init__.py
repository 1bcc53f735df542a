"""The Python client of a Wolfsift server."""

from wolfsift_client.async_client import AsyncClient
from wolfsift_client.client import Client
from wolfsift_client.errors import MissingExtra, NoResult, ServerError, Unreachable
from wolfsift_contract import __version__
from wolfsift_contract.errors import InvalidInput, WolfsiftError
from wolfsift_contract.predictions import HeldOut, Predicted
from wolfsift_contract.resources import Dataset, EndEvent, Features, IterationEvent, Job, Study
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport

__all__ = [
    "AsyncClient",
    "Client",
    "Dataset",
    "EndEvent",
    "Features",
    "HeldOut",
    "InvalidInput",
    "IterationEvent",
    "Job",
    "MissingExtra",
    "NoResult",
    "Predicted",
    "Report",
    "ServerError",
    "Study",
    "StudyReport",
    "Unreachable",
    "WolfsiftError",
    "__version__",
]
