"""/datasets"""

from fastapi import APIRouter, Response

from wolfsift.data.spec import TableSpec
from wolfsift_api import openapi
from wolfsift_api.caller import Calling, Cursor, Limit
from wolfsift_api.problems import BODY_FAULTS, documented
from wolfsift_api.queries import KNOWN_PARAMETERS, LabelFilter, NameFilter
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.resources import Dataset, DatasetPage
from wolfsift_services import datasets
from wolfsift_services.intake import Submission
from wolfsift_services.listing import Filters

router = APIRouter(
    prefix="/datasets",
    tags=["datasets"],
    dependencies=[KNOWN_PARAMETERS],
    responses=documented(401, 403, 404, 422, 503),
)


@router.post(
    "", status_code=201, responses=openapi.located(201) | documented(*BODY_FAULTS), openapi_extra=openapi.DATASET_BODY
)
async def create_dataset(caller: Calling, response: Response) -> Dataset:
    """Read a table once, for many jobs. The same table, read the same way, gives its owner the same dataset."""

    def accept(submission: Submission) -> Dataset:
        if isinstance(submission.dataset, str):
            raise InvalidInput("dataset: this takes the rows themselves. An id belongs in a job or a study.")
        return datasets.create(caller.service.backend, caller.owner, submission.dataset, submission.envelope.labels)

    dataset = await caller.submit(TableSpec, accept)
    response.headers["Location"] = f"{caller.service.backend.settings.root_path}/datasets/{dataset.id}"
    return dataset


@router.get("")
async def list_datasets(
    caller: Calling, label: LabelFilter, name: NameFilter = None, limit: Limit = 50, cursor: Cursor = None
) -> DatasetPage:
    """The caller's datasets, newest first."""
    return await caller.ask(datasets.list_, Filters(labels=label, name=name), limit, cursor)


@router.get("/{id}")
async def get_dataset(caller: Calling, id: str) -> Dataset:
    """What was understood of the table."""
    return await caller.ask(datasets.get, id)


@router.delete("/{id}", status_code=204, responses=documented(409))
async def delete_dataset(caller: Calling, id: str) -> None:
    """Erase the table and the models that hold its rows, unless an unfinished job uses it. Results stay."""
    await caller.slowly(datasets.remove, caller.service.backend, caller.owner, id)
