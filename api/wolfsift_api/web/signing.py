"""Exchanging a key for a cookie, and giving it up."""

from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response

from wolfsift_api import bodies, browsers
from wolfsift_api.caller import Calling
from wolfsift_api.links import link, own_path, redirect
from wolfsift_api.web.refusals import CROSS_SITE
from wolfsift_api.web.rendering import page
from wolfsift_services import logs, sessions

MOST_BYTES = 2**14

router = APIRouter()


@router.get("/sign-in")
async def show_sign_in(request: Request, next: str = "/") -> Response:
    if request.state.owner:
        return redirect(request, own_path(next))
    return page(request, "sign_in.html", next=own_path(next), refusal=None)


@router.post("/sign-in")
async def sign_in(caller: Calling, request: Request) -> Response:
    _check_origin(request)
    form = await _read_form(request)
    wanted = own_path(form.get("next", "/"))
    token = await caller.slowly(sessions.begin, caller.service.backend, form.get("key", "").strip())
    if token is None:
        refusal = "That key is not known here. Enter its secret alone, without the name before the colon."
        return page(request, "sign_in.html", 401, next=wanted, refusal=refusal)
    logs.info("signed in")
    response = redirect(request, wanted)
    response.set_cookie(value=token, max_age=sessions.LIFETIME_SECONDS, **_cookie(request))
    return response


@router.post("/sign-out")
async def sign_out(caller: Calling, request: Request) -> Response:
    _check_origin(request)
    if token := browsers.session_token(request):
        await caller.slowly(sessions.end, caller.service.backend, token)
    response = redirect(request, "/sign-in")
    response.delete_cookie(**_cookie(request))
    return response


def _cookie(request: Request) -> dict[str, Any]:
    """Lax, so that a link in a message opens its report. The gate refuses whatever else another site asks for."""
    return {
        "key": browsers.cookie_name(request.headers),
        "path": link(request, "") or "/",
        "secure": browsers.is_https(request),
        "httponly": True,
        "samesite": "lax",
    }


def _check_origin(request: Request) -> None:
    if browsers.is_from_own_page(request.headers) is False:
        raise HTTPException(403, CROSS_SITE)


async def _read_form(request: Request) -> dict[str, str]:
    """Anyone may send it, so it is never let grow."""
    body = b""
    async for chunk in bodies.chunks(request):
        if len(body := body + chunk) > MOST_BYTES:
            raise HTTPException(413, "The form is too long for a key.")
    return dict(parse_qsl(body.decode(errors="replace")))
