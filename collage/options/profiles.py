"""A printer's ICC profile, as an option."""

from typing import Annotated

from pydantic import AfterValidator, Field

from collage.options.embedded import MOST_BYTES, is_embedded


def _profile(text: str) -> str:
    if text and not is_embedded(text):
        raise ValueError(f"Give the file of an ICC profile, not {text!r:.80}.")
    return text


Profile = Annotated[str, Field(max_length=2 * MOST_BYTES), AfterValidator(_profile)]
