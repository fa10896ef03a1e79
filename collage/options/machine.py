"""How this machine works. None of it is stored in a plan or taken from an HTTP client."""

from pathlib import Path
from typing import Annotated, Any, Self, TypedDict

from pydantic import AfterValidator, Field

from carriers.backend import Device
from collage.options.checked import ANY_CASE, Checked


def _usable(device: Device) -> Device:
    from carriers.backend.device import device_namespace

    device_namespace(device)
    return device


class MachineOptions(Checked):
    cache: bool = Field(default=True, description="Reuse and store analyses.")
    device: Annotated[Device, ANY_CASE, AfterValidator(_usable)] = Field(
        default="auto", description="auto, cpu or cuda."
    )
    model_dir: Path | None = Field(
        default=None, description="A folder that training wrote, in place of the built-in network."
    )

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> Self:
        """Take these options out of other keywords, and check them."""
        return cls.checked(**{name: keywords.pop(name) for name in cls.model_fields if name in keywords})


class MachineKeywords(TypedDict, total=False):
    """The same, as the keywords that every function of the Python API takes."""

    cache: bool
    device: Device
    model_dir: Path | str | None
