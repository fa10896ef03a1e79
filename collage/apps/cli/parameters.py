"""The parameters that several commands share, and those that come from an options model."""

import functools
import inspect
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer import Argument, BadParameter, Option

from collage.options import CollageOptions, MachineOptions
from collage.options.design import AS_TYPED

Values = dict[str, Any]
Command = Callable[..., None]


def home_path(text: str) -> Path:
    """Read a path in which the shell left a ~, as it does after an equals sign."""
    return Path(os.path.expanduser(text))


Photos = Annotated[
    list[Path], Argument(help="Photos, or folders of them.", metavar="PHOTO_OR_FOLDER...", readable=False)
]
Photo = Annotated[Path, Argument(readable=False)]
Output = Annotated[
    Path,
    Option(
        "--output", "-o", parser=home_path, metavar="PATH", help="A .jpg, .png, .webp, .avif, .tif or .pdf to write."
    ),
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Also replace files that this program did not write. Inputs are never replaced.")
]


def fields_of(model: type[BaseModel], only: Collection[str] = (), without: Collection[str] = ()) -> Values:
    """Return an option for each field of a model, as `gathering` takes them."""
    names = [name for name in only or model.model_fields if name not in (*without, *AS_TYPED)]
    return {name: _option(model.model_fields[name]) for name in names}


def gathering(name: str, options: Values) -> Callable[[Command], Command]:
    """Add options to a command. Those that the user gives reach it in one dictionary, as its parameter `name`.

    Each option is an annotation and a default.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(**arguments: Any) -> None:
            values = {option: arguments.pop(option, None) for option in options}
            arguments[name] = {option: value for option, value in values.items() if value is not None}
            command(**arguments)

        parameters = [
            parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != name
        ]
        for option, (annotation, default) in options.items():
            parameters.append(
                inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            )
        gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return gathered

    return decorate


def _option(field: FieldInfo) -> tuple[Any, Any]:
    """The model checks the value, so most are read as text. One that is not given is None, and overrides no style."""
    if field.annotation is bool:
        return Annotated[bool | None, Option(help=field.description, show_default=False)], None
    kind: Any = Path if field.annotation == Path | None else str
    if field.is_required():
        return Annotated[kind, Option(help=field.description)], inspect.Parameter.empty
    shown = "x".join(map(str, field.default)) if isinstance(field.default, tuple) else str(field.default or "")
    return Annotated[kind | None, Option(help=field.description, show_default=shown or False)], None


def with_free_texts(options: Values) -> Values:
    """Turn what was typed after each --text into the option `texts`."""
    others = {name: value for name, value in options.items() if name != "text"}
    return others | {"texts": list(map(_free_text, options["text"]))} if options.get("text") else others


def _free_text(given: str) -> Values:
    place, equals, text = given.partition("=")
    page, _, box = place.rpartition(":")
    if not equals or box.count(",") != 3:
        raise BadParameter(f"--text takes X,Y,W,H=TEXT, perhaps after PAGE:, not {given!r}.")
    return {"text": text, "box": box.split(","), "page": page or 0}


_TEXT = Option(metavar="[PAGE:]X,Y,W,H=TEXT", help="Free text in a box, in fractions of the page. Pages count from 0.")
COLLAGE_OPTIONS = fields_of(CollageOptions, without=["template", "directions", "texts"]) | {
    "background_photo": (Annotated[Path | None, Option(help="A picture to lie behind the photos.")], None),
    "logo": (Annotated[Path | None, Option(help="A picture to lie in a corner.")], None),
    "text": (Annotated[list[str] | None, _TEXT], None),
}
with_machine = gathering("machine", fields_of(MachineOptions))
