"""Write a PDF for a printer. Each page is a picture with real text over it, and only one is in memory at a time."""

import io
import math
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pikepdf
from pikepdf import Dictionary, Name

from carriers.sizes import Size
from collage.photos import signature
from collage.render.printing import OutputProfile
from collage.text.setting import PlacedBlock, pdf_of

POINTS_PER_INCH = 72
LONGEST = 14_400  # units on a page's side; a larger page has larger units
MARK_GAP, MARK_LENGTH, MARK_WIDTH = 6, 18, 0.25  # points; marks start this far outside the trim, or at the bleed's edge
CHANNELS = {"RGB": 3, "CMYK": 4, "L": 1}


class Paper(NamedTuple):
    """The trimmed size and the bleed, in inches."""

    size: tuple[float, ...]
    bleed: float = 0.0
    crop_marks: bool = False


class PdfPage(NamedTuple):
    """A JPEG in the profile's colours, and the text that lies on it, in its pixels."""

    jpeg: bytes
    size: Size
    texts: Sequence[PlacedBlock] = ()


class _Boxes(NamedTuple):
    """In the page's units, each of which is `unit` points."""

    unit: int
    trim: tuple[float, float]
    bleed: float
    around: float  # from the trim to the paper's edge

    @classmethod
    def of(cls, paper: Paper) -> "_Boxes":
        width, height, bleed = (POINTS_PER_INCH * inches for inches in (*paper.size, paper.bleed))
        around = max(bleed, MARK_GAP) + MARK_LENGTH if paper.crop_marks else bleed
        unit = math.ceil((max(width, height) + 2 * around) / LONGEST)
        return cls(unit, (width / unit, height / unit), bleed / unit, around / unit)

    def outside_trim(self, by: float) -> list[float]:
        corners = self.around - by, self.around - by, self.around + self.trim[0] + by, self.around + self.trim[1] + by
        return [round(value, 5) for value in corners]


def write_pdf(
    file: BinaryIO, pages: Iterable[PdfPage], paper: Paper, profile: OutputProfile, role: str, *, is_book: bool = False
) -> None:
    """Write and sign a PDF, in an empty file that can be read too."""
    boxes, texts, paths = _Boxes.of(paper), [], list[str]()
    with tempfile.TemporaryDirectory(prefix="collage-pages-") as folder:
        for page in pages:
            paths.append(str(Path(folder, f"{len(paths)}.pdf")))
            _write_picture(paths[-1], page, boxes)
            texts.append([_on_paper(text, page.size, boxes, profile) for text in page.texts])
        # qpdf reads each picture from its file only while it writes that picture.
        arguments = {"empty": "", "keepFilesOpen": "n", "pages": [{"file": path} for path in paths], "outputFile": "-"}
        with pikepdf.Job(arguments).create_pdf() as pdf:
            _tag_colours(pdf, profile)
            size = boxes.outside_trim(boxes.around)[2:]
            with pikepdf.open(io.BytesIO(pdf_of(texts, (size[0], size[1])))) if any(texts) else pikepdf.new() as layer:
                for sheet, lettered, has_text in zip(pdf.pages, layer.pages, texts, strict=False):
                    if has_text:
                        name = sheet.add_resource(pdf.copy_foreign(lettered.as_form_xobject()), Name.XObject, Name.Text)
                        sheet.contents_add(f"{name} Do\n".encode())
                if paper.crop_marks:
                    _add_crop_marks(pdf, boxes)
                if is_book:
                    _number_pages(pdf)
                pdf.docinfo[Name.Creator] = signature.unsealed(role)
                pdf.save(file, min_version="1.6", deterministic_id=True, fix_metadata_version=False)
    signature.seal_file(file, role)


def _write_picture(path: str, page: PdfPage, boxes: _Boxes) -> None:
    """The picture covers the bleed box, from which whole pixels differ by less than one."""
    with pikepdf.new() as pdf:
        picture = pdf.make_stream(page.jpeg, Type=Name.XObject, Subtype=Name.Image, Filter=Name.DCTDecode)
        picture.Width, picture.Height, picture.BitsPerComponent = *page.size, 8
        left, bottom, right, top = bleed_box = boxes.outside_trim(boxes.bleed)
        drawing = f"q {right - left:.5f} 0 0 {top - bottom:.5f} {left:.5f} {bottom:.5f} cm /Picture Do Q\n"
        sheet = Dictionary(
            Type=Name.Page,
            MediaBox=boxes.outside_trim(boxes.around),
            BleedBox=bleed_box,
            TrimBox=boxes.outside_trim(0),
            Resources=Dictionary(XObject=Dictionary(Picture=picture)),
            Contents=pdf.make_stream(drawing.encode()),
        )
        if boxes.unit > 1:
            sheet.UserUnit = boxes.unit
        pdf.pages.append(pikepdf.Page(sheet))
        pdf.save(path)


def _on_paper(text: PlacedBlock, pixels: Size, boxes: _Boxes, profile: OutputProfile) -> PlacedBlock:
    across, down = ((length + 2 * boxes.bleed) / count for length, count in zip(boxes.trim, pixels, strict=True))
    x, y = (boxes.around - boxes.bleed + offset for offset in (text.x * across, text.y * down))
    return text._replace(x=x, y=y, size=text.size * across, ink=profile.ink(text.ink))


def _tag_colours(pdf: pikepdf.Pdf, profile: OutputProfile) -> None:
    """Ink values stay as they are, with the profile as the output intent, so that no printer separates them again."""
    icc = pdf.make_stream(profile.data, N=CHANNELS[profile.mode])
    for sheet in pdf.pages:
        picture = sheet.Resources.XObject.Picture
        picture.ColorSpace = Name.DeviceCMYK if profile.mode == "CMYK" else [Name.ICCBased, icc]
        if profile.mode == "CMYK":
            picture.Decode = [1, 0] * 4  # a JPEG holds inks inverted
    if not profile.is_srgb:
        intent = Dictionary(Type=Name.OutputIntent, S=Name.GTS_PDFX, DestOutputProfile=icc)
        intent.OutputConditionIdentifier, intent.Info = "Custom", profile.name
        pdf.Root.OutputIntents = [pdf.make_indirect(intent)]


def _add_crop_marks(pdf: pikepdf.Pdf, boxes: _Boxes) -> None:
    """They are in the registration colour, which prints on every plate."""
    (left, bottom, right, top), length = boxes.outside_trim(0), MARK_LENGTH / boxes.unit
    width, height = boxes.outside_trim(boxes.around)[2:]
    lines = [(x, y, x, y + length) for x in (left, right) for y in (0, height - length)]
    lines += [(x, y, x + length, y) for y in (bottom, top) for x in (0, width - length)]
    strokes = " ".join("{:.4f} {:.4f} m {:.4f} {:.4f} l".format(*line) for line in lines)
    drawing = pdf.make_stream(f"q /Marks CS 1 SCN {MARK_WIDTH / boxes.unit:.4f} w {strokes} S Q\n".encode())
    all_inks = Dictionary(FunctionType=2, Domain=[0, 1], C0=[0] * 4, C1=[1] * 4, N=1)
    colour = pdf.make_indirect(pikepdf.Array([Name.Separation, Name.All, Name.DeviceCMYK, all_inks]))
    for sheet in pdf.pages:
        sheet.add_resource(colour, Name.ColorSpace, Name.Marks)
        sheet.contents_add(drawing)


def _number_pages(pdf: pikepdf.Pdf) -> None:
    """A viewer then shows the printed numbers, and the spreads as they will be bound."""
    pdf.Root.PageLayout = Name.TwoPageLeft
    pdf.Root.PageLabels = Dictionary(Nums=[0, Dictionary(P="Cover"), 1, Dictionary(S=Name.D)])
