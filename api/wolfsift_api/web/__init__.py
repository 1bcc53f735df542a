"""The web pages. Like the API's routes, they translate, and the services decide."""

from fastapi import APIRouter

router = APIRouter(include_in_schema=False)
