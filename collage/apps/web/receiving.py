"""Write an upload to disk as it arrives."""

import hashlib
from pathlib import PurePosixPath
from typing import Annotated, Any

from fastapi import Query, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from collage.apps.web.work import File, Upload, Work
from collage.errors import CollageError
from collage.options import embedded
from collage.photos.photo import MOST_BYTES
from collage.photos.sources import is_clutter
from collage.project import plans

LIMITS = {"project": plans.MOST_BUNDLE_BYTES, "font": embedded.MOST_BYTES, "profile": embedded.MOST_BYTES}


class _Announced(BaseModel):
    name: str = Field(min_length=1, max_length=1000)
    key: str = Field(max_length=60)
    role: str = "photos"
    batch: int = 0
    page: int | None = None
    item: int | None = None


Announced = Annotated[_Announced, Query()]


async def receive(request: Request, work: Work[Any], announced: _Announced) -> Upload | None:
    """Return the upload once it is safe, or None for a file that only a system has use for."""
    if any(is_clutter(part) for part in PurePosixPath(announced.name).parts if part != ".."):
        return None
    is_project = announced.role == "photos" and announced.name.lower().endswith(plans.BUNDLE)
    role = "project" if is_project else announced.role
    most, size = LIMITS.get(role, MOST_BYTES), int(request.headers.get("content-length", 0))
    if not 0 < size <= most:
        raise CollageError(f"It is larger than the limit of {most // 10**6:,} MB." if size else "It is empty.")
    await run_in_threadpool(work.locker.store.check_room, size)
    work.locker.store.count(size)
    digest = hashlib.sha256()
    with work.locker.draft() as (file, path):
        async for chunk in request.stream():
            file.write(chunk)
            digest.update(chunk)
        file.close()
        fields = announced.model_dump(exclude={"name", "role"})
        upload = Upload(file=File(digest=digest.hexdigest(), name=announced.name), role=role, **fields)
        await run_in_threadpool(work.receive, path, upload)
    return upload
