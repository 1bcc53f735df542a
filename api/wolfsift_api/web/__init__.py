"""The web pages. Like the API's routes, they translate, and the services decide."""

from fastapi import APIRouter

from wolfsift_api.web import assets, following, lists, reference, signing, starting

OPEN_PAGES = {"/docs", "/sign-in", "/sign-out", *assets.PATHS}
"""These need no key."""

router = APIRouter(include_in_schema=False)
for _pages in (starting, lists, following, signing, reference, assets):
    router.include_router(_pages.router)
