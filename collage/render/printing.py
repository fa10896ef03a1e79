"""Convert colours to a printer's ICC profile."""

import functools
import io

from PIL import Image, ImageCms

from collage.errors import CollageError
from collage.options import embedded
from collage.photos.colour import SRGB, SRGB_TAG
from collage.text.setting import Ink

MODES = {"RGB ": "RGB", "CMYK": "CMYK", "GRAY": "L"}
DARK, NEUTRAL = 48, 8  # an ink below this level, whose channels differ by less than that, is black


class OutputProfile:
    """The colours of a file: sRGB, or those of the option `profile`. `mode` is Pillow's name for their kind."""

    def __init__(self, option: str) -> None:
        self.data, self.mode, self.name, self._transform = SRGB_TAG, "RGB", "sRGB", None
        if not option:
            return
        self.data = embedded.content(option)
        try:
            profile = ImageCms.ImageCmsProfile(io.BytesIO(self.data))
            self.mode, self.name = MODES[profile.profile.xcolor_space], profile.profile.profile_description or "Custom"
            # Colours that the printer has stay exact, and black becomes its darkest: what prepress programs default to.
            flags = ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE
            intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
            self._transform = ImageCms.buildTransform(SRGB, profile, "RGB", self.mode, intent, flags)
        except (OSError, KeyError, ImageCms.PyCMSError) as error:
            raise CollageError("Bad profile. The file is no ICC profile for RGB, CMYK or grey output.") from error

    @property
    def is_srgb(self) -> bool:
        return self._transform is None

    def converted(self, picture: Image.Image) -> Image.Image:
        """Take RGB or RGBA. Transparency is kept where the colours stay RGB."""
        if self._transform is None:
            return picture
        if picture.mode == "RGBA" and self.mode == "RGB":
            converted = self._transform.apply(picture.convert("RGB"))
            converted.putalpha(picture.getchannel("A"))
            return converted
        return self._transform.apply(on_white(picture))

    def ink(self, ink: Ink) -> Ink:
        """Black text is printed in black ink alone, since four inks never quite register."""
        colour = ink.channels[:3]
        if self.mode == "RGB":
            return ink  # a PDF's text is tagged as sRGB
        if self.mode == "CMYK" and max(colour) < DARK and max(colour) - min(colour) < NEUTRAL:
            return Ink((0, 0, 0, 255), "CMYK")
        return Ink(tuple(self.converted(Image.new("RGB", (1, 1), colour)).tobytes()), self.mode)


@functools.lru_cache(maxsize=4)
def output_profile(option: str) -> OutputProfile:
    return OutputProfile(option)


def on_white(picture: Image.Image) -> Image.Image:
    if picture.mode != "RGBA":
        return picture
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
