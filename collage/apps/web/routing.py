"""What the routes of the collage, the study and the lab share: finding the work that a request is about."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request

from collage.apps.web.desk import Desk, Kind
from collage.apps.web.receiving import Announced, receive
from collage.apps.web.store import Locker
from collage.apps.web.work import Work

LASTING = {"Cache-Control": "private, max-age=3600"}


def desk_of(request: Request) -> Desk:
    return request.app.state.desk


def locker_of(request: Request) -> Locker:
    return desk_of(request).locker(request.cookies)


def opener(kind: type[Kind], id: str) -> Callable[[Request], Kind]:
    """Return a dependency that opens work of which each browser has just one, such as its study."""

    def opened(request: Request) -> Kind:
        return desk_of(request).work(kind, locker_of(request), id)

    return opened


def router_with_uploads(kind: type[Work[Any]], id: str) -> APIRouter:
    """Start the routes of such work, under /ID, with the one that takes its uploads."""
    router = APIRouter(prefix=f"/{id}")

    @router.put("/uploads")
    async def upload(
        request: Request, work: Annotated[Work[Any], Depends(opener(kind, id))], announced: Announced
    ) -> None:
        await receive(request, work, announced)

    return router
