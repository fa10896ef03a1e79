"""The names that the option `layout` takes."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from collage.options import templates
from collage.options.checked import ANY_CASE
from collage.options.paths import named_in

LAYOUTS = ("auto", "rows", "columns", "grid", "hero")  # each is the file of that name in collage/layout
OVERLAPPING = ("pile", "blend")  # these start from the cells of "auto"


def layout_names() -> list[str]:
    return [*LAYOUTS, *OVERLAPPING, *templates.built_in()]


def _layout(name: str) -> str:
    if name not in layout_names():
        raise ValueError(f"Choose {', '.join(layout_names())}, or a template file, not {name!r}.")
    return name


def _template(text: str) -> str:
    if text:
        templates.parse(text)
    return text


LayoutName = Annotated[str, ANY_CASE, AfterValidator(_layout)]
TemplateText = Annotated[str, AfterValidator(_template)]


def with_template_file(options: dict[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """If the layout names a file, put its text in its place. Only front ends that may read the disk call this."""
    layout = options.get("layout")
    if not isinstance(layout, str | Path) or str(layout).strip().lower() in layout_names():
        return options
    path = named_in(folder, layout)
    if not (path.suffix or path.is_file()):
        return options
    text = templates.read(path)
    templates.parse(text)
    return options | {"layout": "auto", "template": text}
