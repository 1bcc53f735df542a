"""/docs: the OpenAPI document as a page, from which each operation can be tried."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from wolfsift_api.web.rendering import fragment, page

router = APIRouter()


@router.get("/docs")
def show_reference(request: Request) -> Response:
    state, document = request.app.state, request.app.openapi()
    if not hasattr(state, "reference"):
        state.reference = _describe(document)
    return page(request, "reference.html", about=document["info"], operations=state.reference)


def _describe(document: dict[str, Any]) -> Markup:
    by_tag = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            by_tag[operation["tags"][0]].append((method.upper(), path, operation))
    return fragment("operations.html", by_tag=by_tag, schemas=document["components"]["schemas"])
