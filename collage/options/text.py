"""The options that concern text: words, typefaces, alignment and language."""

import functools
import locale
import unicodedata
import warnings
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from collage.options.checked import one_line
from collage.options.embedded import MOST_BYTES, is_embedded

TYPEFACES = {"sans": "Noto Sans", "serif": "Lora", "display": "Playfair Display", "hand": "Caveat", "poster": "Oswald"}
MOST_LINES = 100


def tidy(text: str) -> str:
    """Keep the lines as they were typed, but not the control characters, or the blanks around each."""
    whole = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    lines = "\n".join(map(one_line, whole.splitlines())).strip("\n").split("\n")
    return "\n".join([*lines[: MOST_LINES - 1], " ".join(lines[MOST_LINES - 1 :])]).rstrip("\n")


def spelt(**others: str) -> BeforeValidator:
    """Take a choice in any letter case, and by these other names too."""

    def usual(value: Any) -> Any:
        return others.get(value.strip().lower(), value.strip().lower()) if isinstance(value, str) else value

    return BeforeValidator(usual)


@functools.cache
def system_language() -> str:
    """Return the language of the user's system, or English if it names none that is known."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning), suppress(ValueError):
        # Nothing else asks Windows too. Python 3.15 withdrew the deprecation.
        return _language(locale.getdefaultlocale(("LC_ALL", "LC_TIME", "LANG", "LANGUAGE"))[0] or "en")
    return "en"


def _language(text: str) -> str:
    if not text.strip():
        return ""
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(text.strip().replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"Give a language's code, such as en, en-GB, de or ja, not {text!r}.") from None


def _font(text: str) -> str:
    name = text if is_embedded(text) else text.strip().lower()
    if not (is_embedded(name) or name in ("", *TYPEFACES)):
        raise ValueError(f"Choose {', '.join(TYPEFACES)}, or a font's file, not {text!r:.80}.")
    return name


Words = Annotated[str, Field(max_length=300), AfterValidator(tidy)]
Prose = Annotated[str, Field(max_length=5000), AfterValidator(tidy)]
Font = Annotated[str, Field(max_length=2 * MOST_BYTES), AfterValidator(_font)]
Language = Annotated[str, Field(max_length=40), AfterValidator(_language)]
Align = Annotated[Literal["left", "centre", "right"], spelt(center="centre")]
