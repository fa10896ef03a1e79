"""Read a request's form, under limits that apply while its body is still arriving."""

import json
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack
from typing import Any

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from collage.apps.http.forms import MOST_BYTES, MOST_FILES, OTHER_FILES
from collage.apps.http.refusals import refusal_for
from collage.apps.http.uploads import Spool, Spooled
from collage.apps.limits import check_canvas
from collage.options import embedded, styles
from collage.options.crops import CropOptions
from collage.photos.option_files import EMBEDDED

Fields = list[tuple[str, Any]]


class LimitedRequest(Request):
    """Closing its `cleanup` deletes its uploads."""

    def __init__(self, request: Request) -> None:
        super().__init__(request.scope, request.receive)
        self.cleanup = AsyncExitStack()

    async def form(self, **_: Any) -> FormData:  # type: ignore[override]
        if not self.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise HTTPException(415, "Send the photos and options as multipart/form-data.")
        if int(self.headers.get("content-length", 0)) > MOST_BYTES:
            raise _too_large()
        try:
            return FormData(await self._fields())
        except MultiPartException as error:
            raise HTTPException(413 if error.message.startswith("Too many") else 400, error.message) from error
        except HTTPException:
            raise
        except ClientDisconnect as error:
            raise HTTPException(400, "The body was cut short.") from error
        except Exception as error:  # FastAPI would blame the client for any
            raise refusal_for(error) from error

    async def leaving(self) -> None:
        """Return once the client has gone. The body must have been read."""
        while (await self.receive())["type"] != "http.disconnect":
            pass

    async def _fields(self) -> Fields:
        parser = _Parser(self.headers, self._limited(), max_files=MOST_FILES + OTHER_FILES, max_fields=100)
        parser.spool = await run_in_threadpool(Spool)
        self.cleanup.push_async_callback(run_in_threadpool, parser.spool.remove)
        form = await parser.parse()
        # A browser sends a nameless, empty file for a file field that was left alone.
        fields = [(k, v) for k, v in form.multi_items() if isinstance(v, str) or v.filename or v.size]
        fields = await run_in_threadpool(_with_embedded, fields)
        takes_a_style = self.url.path.endswith(("/collages", "/jobs")) and not self.url.path.endswith("/render/jobs")
        return _with_style(fields) if takes_a_style else fields

    async def _limited(self) -> AsyncGenerator[bytes]:
        received = 0
        async for chunk in self.stream():
            received = received + len(chunk)
            if received > MOST_BYTES:
                raise _too_large()
            yield chunk


def _with_embedded(fields: Fields) -> Fields:
    """Read an uploaded font or profile into the option that holds it."""
    found = []
    for name, value in fields:
        if name in EMBEDDED and not isinstance(value, str):
            value = embedded.from_bytes(value.head(embedded.MOST_BYTES + 1), name)
        found.append((name, value))
    return found


def _with_style(fields: Fields) -> Fields:
    """Add the options of the `style`, a name or a TOML file, where the request leaves them out."""
    given = {name: value for name, value in fields if value != ""}
    style = given.pop("style", None)
    if style is None:
        return fields
    if isinstance(style, str):
        base = styles.named(style)
    else:
        base = styles.parse(style.head(styles.MOST_CHARACTERS + 1), style.filename or "")
    added = {name: value for name, value in styles.overridden(base, given).items() if name not in given}
    kept = [(name, value) for name, value in fields if name != "style" and name not in added]
    return kept + [(name, _as_field(name, value)) for name, value in added.items()]


def _as_field(name: str, value: Any) -> str:
    if name == "size" and isinstance(value, list):
        return "x".join(map(str, value)) + "px"
    return value if isinstance(value, str) else json.dumps(value, default=str)


class _Parser(MultiPartParser):
    spool: Spool

    def on_headers_finished(self) -> None:
        """Starlette's own upload would keep a file open until the request ends."""
        super().on_headers_finished()
        part = self._current_part
        if part.file is not None:
            if sum(name == part.field_name for name, _ in self.items) >= MOST_FILES:
                raise MultiPartException(f"Too many files. The limit is {MOST_FILES}.")
            part.file.file.close()
            part.file = Spooled(self.spool, part.file.filename)

    def on_part_end(self) -> None:
        super().on_part_end()
        name, value = self.items[-1]
        if name == "size" and isinstance(value, str) and value:
            dpi = dict(self.items).get("dpi") or 10  # until it comes, the least that it may be
            check_canvas(CropOptions.checked(size=[value], dpi=dpi).size[0].at_least)


def _too_large() -> HTTPException:
    return HTTPException(413, f"The request's body is past the limit of {MOST_BYTES // 10**6} MB.")
