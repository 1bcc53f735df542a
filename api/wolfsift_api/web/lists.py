"""Jobs, studies and datasets, a page at a time."""

from dataclasses import replace
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from wolfsift_api.caller import Calling, Cursor
from wolfsift_api.web.rendering import page
from wolfsift_contract.resources import Status
from wolfsift_services import datasets, jobs, studies
from wolfsift_services.listing import Filters

PAGE_SIZE = 25

router = APIRouter(prefix="/pages")


class Asked(BaseModel):
    """A form sends its empty fields too."""

    status: Status | Literal[""] = ""
    name: str = ""
    label: str = ""
    dataset: str = ""
    study: str = ""
    """An id, or `all` to list studies' jobs among the others."""
    cursor: Cursor = None

    def filters(self) -> Filters:
        labels = (self.label.strip(),) if self.label.strip() else ()
        return Filters(
            status=self.status or None, labels=labels, dataset=self.dataset or None, name=self.name.strip() or None
        )


Asking = Annotated[Asked, Query()]


@router.get("/jobs")
async def show_jobs(caller: Calling, request: Request, asked: Asking) -> Response:
    study: str | Literal[False] | None = None if asked.study == "all" else asked.study or False
    found = await caller.ask(jobs.list_, replace(asked.filters(), study=study), PAGE_SIZE, asked.cursor)
    return _listing(request, "jobs", found, asked)


@router.get("/studies")
async def show_studies(caller: Calling, request: Request, asked: Asking) -> Response:
    return _listing(
        request, "studies", await caller.ask(studies.list_, asked.filters(), PAGE_SIZE, asked.cursor), asked
    )


@router.get("/datasets")
async def show_datasets(caller: Calling, request: Request, asked: Asking) -> Response:
    found = await caller.ask(datasets.list_, asked.filters(), PAGE_SIZE, asked.cursor)
    return _listing(request, "datasets", found, asked)


@router.get("/datasets/{id}")
async def show_dataset(caller: Calling, request: Request, id: str) -> Response:
    return page(request, "dataset.html", table=await caller.ask(datasets.get, id), folds=None)


def _listing(request: Request, kind: str, found: BaseModel, asked: Asked) -> Response:
    filters = asked.model_dump(exclude={"cursor"})
    return page(request, f"{kind}.html", found=found, asked=asked, filters=filters, statuses=get_args(Status))
