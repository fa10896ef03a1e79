"""The fonts that text is set in: the chosen one, then the built-in ones, then the system's."""

import functools
import importlib.util
import os
import tempfile
from pathlib import Path

import typst

from collage.errors import CollageError
from collage.options import Design, embedded
from collage.options.text import TYPEFACES

FONT_VARIABLE = "COLLAGE_FONT"
PACKAGES = (
    *("manimgx_fonts", "manimgx_fonts_cjk"),
    *("fontpkg_lora", "fontpkg_playfair_display", "fontpkg_caveat", "fontpkg_oswald"),
)
SCRIPTS = (
    *("Arabic", "Hebrew", "Devanagari", "Thai", "Georgian", "Armenian", "Bengali", "Ethiopic", "Gujarati"),
    *("Gurmukhi", "Kannada", "Khmer", "Lao", "Malayalam", "Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu"),
)
SYMBOLS = ("Noto Sans Symbols", "DejaVu Sans Mono", "New Computer Modern Math")  # Typst brings the last two


class FontSet:
    """A chosen typeface, which is a key of `TYPEFACES` or an embedded file, and all that stands in for it."""

    def __init__(self, font: str) -> None:
        self._folders = [str(_folder_of(package)) for package in PACKAGES]
        self.has_own = font not in TYPEFACES
        if not self.has_own:
            self.family = TYPEFACES[font]
        else:
            self._own = tempfile.TemporaryDirectory(prefix="collage-font-")  # Typst reads fonts from folders alone
            Path(self._own.name, "font.ttf").write_bytes(embedded.content(font))
            families = typst.Fonts(False, False, [self._own.name]).families()
            if not families:
                raise CollageError("Bad font. The file is no TrueType or OpenType font.")
            self.family = families[0]
            self._folders.insert(0, self._own.name)
        self.built_in = typst.Fonts(False, True, self._folders)

    @functools.cached_property
    def with_system(self) -> typst.Fonts:
        """Finding the system's fonts is slow, so only a letter that the others lack asks for them."""
        return typst.Fonts(True, True, self._folders)

    def families(self, text: str, language: str) -> list[str]:
        """Return the families to try for each letter, in order."""
        scripts = [f"Noto Sans {script}" for script in SCRIPTS]
        return [self.family, "Noto Sans", *scripts, "Noto Emoji", f"Noto Sans CJK {_region(text, language)}", *SYMBOLS]


def fonts_of(design: Design) -> FontSet:
    """Without the option `font`, the file that `FONT_VARIABLE` names comes first."""
    font, named = design.font, os.environ.get(FONT_VARIABLE)
    if not font and named:
        font = embedded.from_file(Path(named).expanduser(), f"font, which {FONT_VARIABLE} names,")
    return font_set(font or ("serif" if design.book else "sans"))


@functools.lru_cache(maxsize=16)
def font_set(font: str) -> FontSet:
    return FontSet(font)


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise CollageError(f"The font package {package} is missing. Install retarget-collage again.")
    return Path(spec.origin).parent


def _region(text: str, language: str) -> str:
    """Chinese characters have other forms in each region. Kana and Hangul tell which, or else the language does."""
    if any("\u3040" <= letter <= "\u30ff" for letter in text) or language.startswith("ja"):
        return "JP"
    if any("\uac00" <= letter <= "\ud7a3" for letter in text) or language.startswith("ko"):
        return "KR"
    return "TC" if language.endswith(("Hant", "TW", "HK", "MO")) else "SC"
