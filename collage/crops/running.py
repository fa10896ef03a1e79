"""Retarget photos: the Python API."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from carriers.backend.batch import each
from carriers.sizes import Size
from collage.crops.fitting import Crop, Fitter
from collage.crops.naming import crop_paths, is_one_file
from collage.errors import CollageError, PhotoError
from collage.options import MachineOptions
from collage.options.crops import CropOptions
from collage.options.values import DPI
from collage.photos import signature
from collage.photos.album import Given, Progress, Skipped, files_of, no_progress, score_one, sort_out
from collage.photos.sources import EarlierCollage, FoundFile, Source, expand, is_other_media, listed
from collage.project import destinations
from collage.project.results import RetargetedPhoto
from collage.render.encoding import kind_of

MOST_PHOTOS = 200_000


def retarget(
    photo: Given,
    size: Size | str,
    carrier: str = "auto",
    *,
    focus: tuple[float, float] | str | None = None,
    protect: Source | None = None,
    remove: Source | None = None,
    dpi: int = DPI,
    quality: int | None = None,
    **settings: Any,
) -> RetargetedPhoto:
    """Fit one photo to a new size.

    Parameters
    ----------
    size : as in `make`; or a ratio such as "4:5", as large as the photo allows; or one side, as "400x" or "x300".
    focus : crop around this point, given in fractions of the photo's width and height.
    protect, remove : masks of what must stay and what must go, with the photo's shape at any resolution.
        Each is a 2-D array, or a picture that is painted white on black or on transparency.
    quality : from 1 to 100, for saving as JPEG, WebP or AVIF.
    settings : the carrier's own, such as ``exact=True`` for "seam"; and `cache`, `device` and `model_dir`.

    The others are those of `make`.
    """
    options = CropOptions.checked(size=[size], carrier=carrier, focus=focus, dpi=dpi, quality=quality)
    machine = MachineOptions.taken_from(settings)
    masks = {"protect": protect, "remove": remove}
    fitter = Fitter(score_one(photo, machine), options, machine.device, masks, settings)
    return replace(fitter.draw(fitter.plan(options.size[0])), photo=photo)


def retarget_many(
    photos: Given | Iterable[Given],
    sizes: Sequence[Size | str],
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    overwrite: bool = False,
    protect: Source | None = None,
    remove: Source | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> Iterator[Crop | Skipped]:
    """Fit each photo to each size, on every core. Yield a `Crop` for each, or a `Skipped` for a photo that fails.

    Parameters
    ----------
    output : the folder in which to write ``NAME-SIZE.jpg``, or for one photo a file's name. Without it nothing is
        drawn, and the carrier is "crop" unless you name another.
    format : the files' extension. By default PNG, WebP, AVIF and TIFF stay what they are, and others become JPEG.
    overwrite : whether to replace files that this program did not write.
    settings : the other parameters of `retarget`.
    """
    machine, masks = MachineOptions.taken_from(settings), {"protect": protect, "remove": remove}
    given = {name: settings.pop(name) for name in CropOptions.model_fields if name in settings}
    options = CropOptions.checked(**{"carrier": "auto" if output else "crop"} | given, size=sizes)
    named, target = listed(photos), Path(output).expanduser() if output else None
    sources = [source for source in expand(named, most=MOST_PHOTOS) if not (target and _is_a_result(source, target))]
    if not sources:
        raise CollageError("No usable photo was found.")
    paths: dict[int, list[Path]] = {}
    if target:
        paths = _checked_paths(sources, named, options, target, format)
        inputs = files_of([*sources, *masks.values()])
        destinations.check_replaceable([path for own in paths.values() for path in own], inputs, overwrite=overwrite)

    def fitted(index: int) -> Sequence[Crop | Skipped]:
        scored, skipped = sort_out([sources[index]], machine, first=index)
        if skipped or (target and index not in paths):
            return skipped or [Skipped(index, scored[0].name, "its name does not say what kind of picture it is")]
        fitter = Fitter(scored[0], options, machine.device, masks, settings)
        try:
            crops = list(map(fitter.plan, options.size))
            return _written(fitter, crops, paths[index], overwrite) if target else crops
        except PhotoError as error:
            return [Skipped(index, error.name, error.reason)]

    def results() -> Iterator[Crop | Skipped]:
        progress("Fitting", 0, len(sources))
        for done, found in enumerate(each(fitted, range(len(sources))), 1):
            yield from found
            progress("Fitting", done, len(sources))

    return results()


def _is_a_result(source: Source, output: Path) -> bool:
    """The folder of results may lie among the photos."""
    is_inside = isinstance(source, FoundFile) and source.resolve().is_relative_to(output.resolve())
    return is_inside and signature.read(source) is not None  # type: ignore[arg-type]


def _checked_paths(
    sources: Sequence[Any], named: Sequence[Any], options: CropOptions, output: Path, kind: str | None
) -> dict[int, list[Path]]:
    """Return the files of each source that may be a photo, by its index."""
    files = {}
    for index, source in enumerate(sources):
        file = next(iter(files_of([source])), Path(f"photo-{index + 1}"))
        if not (isinstance(source, EarlierCollage) or (isinstance(source, FoundFile) and is_other_media(file))):
            files[index] = file
    folders = [Path(name).expanduser() for name in named if isinstance(name, str | os.PathLike)]
    paths = crop_paths(list(files.values()), list(filter(os.path.isdir, folders)), options.size, output, kind)
    for path, size in zip(paths[0] if paths else (), options.size, strict=False):
        kind_of(path.suffix, size.at_least)
    if is_one_file(output):
        destinations.check(paths[0], (), overwrite=True)
    return dict(zip(files, paths, strict=False))


def _written(fitter: Fitter, crops: list[Crop], paths: list[Path], overwrite: bool) -> list[Crop]:
    destinations.make_folder(paths[0].parent)
    with destinations.writing(paths, files_of([fitter.photo]), overwrite=overwrite) as drafts:
        for crop, path in zip(crops, paths, strict=True):
            drafts.write(path, fitter.draw(crop).encode(path.suffix))
    return [replace(crop, file=path) for crop, path in zip(crops, paths, strict=True)]
