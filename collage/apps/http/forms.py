"""What a client may send, and the limits on it, which apply while the body is still arriving."""

import io
import json
from collections.abc import AsyncGenerator, Callable
from typing import Annotated, Any, BinaryIO, Literal, cast

from fastapi import HTTPException, Request, UploadFile
from pydantic import BeforeValidator, ConfigDict, Field, WrapValidator
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser

from collage.apps.limits import check_canvas
from collage.errors import CollageError
from collage.options import CollageOptions, Direction, RetargetOptions, embedded, styles
from collage.options.checked import ANY_CASE, Checked, from_json
from collage.options.shapes import Shape
from collage.options.values import SIZES, checked_canvas, checked_size
from collage.photos.option_files import EMBEDDED
from collage.photos.photo import Photo

MOST_BYTES = 1_000_000_000
MOST_FILES = 500

FileType = Annotated[Literal["jpg", "jpeg", "png", "webp", "tif", "tiff", "pdf"], ANY_CASE]
SizeText = Annotated[Any, BeforeValidator(checked_size, json_schema_input_type=str)]  # FastAPI takes a pair for a list
CanvasText = Annotated[Any, BeforeValidator(checked_canvas, json_schema_input_type=str)]


def _or_upload(value: Any, validate: Callable[[Any], Any]) -> Any:
    return validate(value) if isinstance(value, str) else value


class Form(Checked):
    model_config = ConfigDict(defer_build=False)


class ScoreForm(Form):
    photos: list[UploadFile] = Field(min_length=1)
    skip_unreadable: bool = Field(False, description="Go on without the photos that cannot be read, and name them.")


class CollageForm(CollageOptions, ScoreForm):
    size: CanvasText = Field("3600x2400", description=SIZES, validate_default=True)
    directions: Annotated[dict[int | str, Direction], BeforeValidator(from_json, json_schema_input_type=str)] = Field(
        {}, description='JSON, by file name: {"a.jpg": {"weight": 2, "caption": "Home"}}.'
    )
    texts: Annotated[Any, BeforeValidator(from_json, json_schema_input_type=str)] = Field(
        (), description='JSON: [{"text": "Hello", "box": [0.1, 0.1, 0.5, 0.1], "page": 0}].'
    )
    shape: Annotated[Shape, WrapValidator(_or_upload)] = Field(
        "", description="A name such as heart, or a picture's file."
    )
    background_photo: UploadFile | None = None
    logo: UploadFile | None = None
    format: FileType = "jpg"
    result: Annotated[Literal["image", "plan"], ANY_CASE] = "image"

    @property
    def options(self) -> dict[str, Any]:
        """The style's options are among these already. An uploaded shape is not yet traced: a circle stands in."""
        options = {name: getattr(self, name) for name in CollageOptions.model_fields if name != "style"}
        return options if isinstance(self.shape, str) else options | {"shape": "circle"}


class RetargetForm(RetargetOptions, Form):
    size: SizeText = Field(description=SIZES)
    photo: UploadFile
    protect: UploadFile | None = Field(None, description="A mask of what must stay.")
    remove: UploadFile | None = Field(None, description="A mask of what must go.")
    format: FileType = "jpg"


class AssessForm(Form):
    source: UploadFile
    results: list[UploadFile] = Field(min_length=1)


def take(upload: UploadFile) -> Photo:
    """Take the upload's file from its request, which would close it."""
    file, upload.file = upload.file, io.BytesIO()
    return Photo(cast(BinaryIO, file), upload.filename or "a file with no name")


class LimitedRequest(Request):
    async def form(self, **_: Any) -> FormData:  # type: ignore[override]
        if not self.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise HTTPException(415, "Send the photos and options as multipart/form-data.")
        if int(self.headers.get("content-length", 0)) > MOST_BYTES:
            raise _too_large()
        try:
            form = await _Parser(self.headers, self._limited(), max_files=MOST_FILES, max_fields=100).parse()
        except MultiPartException as error:
            raise HTTPException(413 if error.message.startswith("Too many") else 400, error.message) from error
        except CollageError as error:
            raise HTTPException(422, str(error)) from error
        # A browser sends a nameless, empty file for a file field that was left alone.
        fields = [(k, v) for k, v in form.multi_items() if isinstance(v, str) or v.filename or v.size]
        try:
            if self.url.path.endswith(("/collages", "/jobs")):
                fields = await _with_style(await _with_embedded(fields))
            return FormData(fields)
        except CollageError as error:
            raise HTTPException(422, str(error)) from error

    async def _limited(self) -> AsyncGenerator[bytes]:
        received = 0
        async for chunk in self.stream():
            received = received + len(chunk)
            if received > MOST_BYTES:
                raise _too_large()
            yield chunk


async def _with_embedded(fields: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Read an uploaded font or profile into the option that holds it."""
    found = []
    for name, value in fields:
        if name in EMBEDDED and not isinstance(value, str):
            value = embedded.from_bytes(await value.read(embedded.MOST_BYTES + 1), name)
        found.append((name, value))
    return found


async def _with_style(fields: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Add the options of the `style`, a name or a TOML file, where the request leaves them out."""
    given = {name: value for name, value in fields if value != ""}
    style = given.pop("style", None)
    if style is None:
        return fields
    if isinstance(style, str):
        base = styles.named(style)
    else:
        base = styles.parse(await style.read(styles.MOST_CHARACTERS + 1), style.filename or "")
    added = {name: value for name, value in styles.overridden(base, given).items() if name not in given}
    kept = [(name, value) for name, value in fields if name != "style" and name not in added]
    return kept + [(name, _as_field(name, value)) for name, value in added.items()]


def _as_field(name: str, value: Any) -> str:
    if name == "size" and isinstance(value, list):
        return "x".join(map(str, value)) + "px"
    return value if isinstance(value, str) else json.dumps(value, default=str)


class _Parser(MultiPartParser):
    def on_part_end(self) -> None:
        super().on_part_end()
        name, value = self.items[-1]
        if name == "size" and isinstance(value, str) and value:
            dpi = dict(self.items).get("dpi") or 10  # until it comes, the least that it may be
            check_canvas(RetargetOptions.checked(size=value, dpi=dpi).size)


def _too_large() -> HTTPException:
    return HTTPException(413, f"The request's body is past the limit of {MOST_BYTES // 10**6} MB.")
