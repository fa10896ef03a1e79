"""The base of every options model, and the wording of its complaints."""

import json
import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from collage.errors import CollageError


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def is_true(value: Any) -> bool:
    """Read a flag that is yet to be checked, as pydantic will."""
    return str(value).strip().lower() in ("true", "1", "yes", "y", "on", "t")


def from_json(value: Any) -> Any:
    """Read a value that a form or a spreadsheet's cell holds as JSON. Anything but text passes through."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except RecursionError:
        raise ValueError("It is nested too deeply.") from None


ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Line = Annotated[str, Field(max_length=300), AfterValidator(one_line)]


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, /, **values: Any) -> Self:
        """Build it, or raise a `CollageError` that names each bad value."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise CollageError("\n".join(map(explain, error.errors()[:20]))) from None

    def changed(self, **changes: Any) -> Self:
        return self.checked(**{**dict(self), **changes})


def explain(problem: Any) -> str:
    """Word one of pydantic's complaints."""
    where = " ".join(str(part) for part in problem["loc"] if part != "body")
    if problem["type"] == "extra_forbidden":
        return f"Unknown option {where}."
    if problem["type"] == "missing":
        return f"Missing {where}."
    reason = problem.get("ctx", {}).get("error") or f"{problem['msg']}, not {problem['input']!r:.80}."
    return f"Bad {where}. {reason}" if where else str(reason)
