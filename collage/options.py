"""The options of a job, validated in one place for every front end."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from carriers.device import Device, device_namespace
from carriers.fitted import check_size
from carriers.registry import check_name
from collage.errors import CollageError


def _parse_size(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (match := re.fullmatch(r"\s*(\d+)\s*[x×*]\s*(\d+)\s*(px)?\s*", value, re.IGNORECASE)):
        raise ValueError(f"Write it as WIDTHxHEIGHT in pixels, such as 1920x1080, not {value!r}.")
    return int(match[1]), int(match[2])


def _usable(device: Device) -> Device:
    device_namespace(device)
    return device


_ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
PixelSize = Annotated[tuple[int, int], BeforeValidator(lambda value: check_size(_parse_size(value)))]


class ScoreOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    cache: bool = True
    device: Annotated[Device, _ANY_CASE, AfterValidator(_usable)] = "auto"
    model_dir: Path | None = None

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the options, or raise a `CollageError` that names each bad one."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise CollageError("\n".join(map(_explain, error.errors()))) from None


class RetargetOptions(ScoreOptions):
    size: PixelSize
    carrier: Annotated[str, _ANY_CASE, AfterValidator(check_name)] = "auto"


class CollageOptions(RetargetOptions):
    layout: Annotated[Literal["auto", "grid"], _ANY_CASE] = "auto"
    gap: Annotated[int, Field(ge=0)] = 0
    seed: Annotated[int, Field(ge=0)] = 0


def _explain(problem: Any) -> str:
    reason = problem.get("ctx", {}).get("error") or f"{problem['msg']}, not {problem['input']!r}."
    return f"Bad {problem['loc'][0]}. {reason}"
