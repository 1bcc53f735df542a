"""Query parameters: the filters of listings, and refusing any that a route does not take."""

from typing import Annotated, get_origin

from fastapi import Depends, Query, Request

from wolfsift_contract.errors import InvalidInput
from wolfsift_services.owned import ID

_ID = f"^{ID.pattern}$"
LabelFilter = Annotated[
    list[str],
    Query(
        default_factory=list,
        max_length=32,
        description="Only those with this label, as `cohort=spring`. If it is repeated, all must hold.",
    ),
]
DatasetFilter = Annotated[str | None, Query(description="Only those that use this dataset.", pattern=_ID)]
StudyFilter = Annotated[str | None, Query(description="Only the jobs of this study.", pattern=_ID)]
NameFilter = Annotated[str | None, Query(description="Only those whose file's name has this in it.", max_length=200)]


async def _refuse_unknown(request: Request) -> None:
    """A mistyped filter would otherwise give the whole list, which a caller may then delete."""
    if not request.scope["query_string"]:
        return
    known = {field.alias: field for field in request.scope["route"].dependant.query_params}
    for name in request.query_params:
        if name not in known:
            raise InvalidInput(f"{name[:100]}: no such query parameter. This route takes {', '.join(known) or 'none'}.")
        if len(request.query_params.getlist(name)) > 1 and get_origin(known[name].field_info.annotation) is not list:
            raise InvalidInput(f"{name}: this query parameter takes one value. Give it once.")


KNOWN_PARAMETERS = Depends(_refuse_unknown)
