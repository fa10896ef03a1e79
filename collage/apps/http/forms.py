"""What a client may send."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, Literal, cast

from fastapi import UploadFile
from pydantic import BeforeValidator, ConfigDict, Field, WrapValidator, model_validator

from collage.apps.http.uploads import Spooled
from collage.options import CollageOptions, Direction
from collage.options.checked import ANY_CASE, Checked, from_json
from collage.options.crops import CropOptions
from collage.options.profiles import Profile
from collage.options.shapes import Shape
from collage.options.values import SIZES, Quality, checked_canvas
from collage.photos.photo import Photo

MOST_BYTES = 1_000_000_000
MOST_FILES = 500  # of one field, such as the photos
OTHER_FILES = 10  # beside those: a plan, a style, a logo and so on

FileType = Annotated[Literal["jpg", "jpeg", "png", "webp", "avif", "tif", "tiff", "pdf"], ANY_CASE]
# FastAPI would take a pair for a list.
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
    keep_twins: bool = Field(False, description="Use every upload, even copies and edits of the same photo.")
    format: FileType = "jpg"
    result: Annotated[Literal["image", "plan"], ANY_CASE] = "image"

    @property
    def options(self) -> dict[str, Any]:
        """The style's options are among these already. An uploaded shape is not yet traced: a circle stands in."""
        options = {name: getattr(self, name) for name in CollageOptions.model_fields if name != "style"}
        return options if isinstance(self.shape, str) else options | {"shape": "circle"}


class RenderForm(Form):
    plan: UploadFile = Field(description="A .json plan, or a .collage file.")
    photos: list[UploadFile] = Field([], description="Those of a .json plan, under any names and in any order.")
    background_photo: UploadFile | None = None
    logo: UploadFile | None = None
    size: str | None = Field(None, description=f"{SIZES} By default, the plan's.")
    dpi: int | None = Field(None, ge=1, description="By default, the plan's.")
    profile: Profile | None = Field(None, description="Convert to the printer's ICC profile: a file.")
    crop_marks: bool | None = Field(None, description="In a PDF, mark where to trim. By default, as the plan says.")
    quality: Quality = None
    format: FileType = "jpg"


class RetargetForm(CropOptions, Form):
    photo: UploadFile
    protect: UploadFile | None = Field(None, description="A mask of what must stay.")
    remove: UploadFile | None = Field(None, description="A mask of what must go.")
    format: FileType = "jpg"
    result: Annotated[Literal["image", "box"], ANY_CASE] = Field(
        "image", description="With box, the crop rectangles as JSON. The carrier is then crop, unless you name one."
    )

    @model_validator(mode="before")
    @classmethod
    def _boxes_are_crops(cls, fields: Any) -> Any:
        wants_boxes = str(fields.get("result")).strip().lower() == "box"
        return {"carrier": "crop"} | fields if wants_boxes else fields


class AssessForm(Form):
    source: UploadFile
    results: list[UploadFile] = Field(min_length=1)


def spooled(upload: UploadFile) -> Spooled:
    """Every upload is one, though the forms name the type that FastAPI knows."""
    return cast(Spooled, upload)


def take(upload: UploadFile) -> Photo:
    return spooled(upload).photo()


def collage_photos(form: CollageForm) -> list[Photo]:
    """Uploads are sifted for twins like a folder's files. A name that comes twice was meant twice."""
    uses = Counter(upload.filename for upload in form.photos)
    return [spooled(each).photo(as_found=uses[each.filename] == 1 and not form.keep_twins) for each in form.photos]
