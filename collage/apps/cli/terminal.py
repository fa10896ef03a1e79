"""Progress and errors on a terminal."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from collage.errors import CollageError

if TYPE_CHECKING:
    from collage.project.warnings import CollageWarning

MOST_OF_A_KIND = 20


def name_skipped(skipped: Iterable[object], verb: str = "Skipped") -> None:
    for photo in skipped:
        say(f"{verb} {photo}", err=True)


def warn(warnings: Iterable["CollageWarning"]) -> None:
    """Print the first few warnings of each kind, and count the rest."""
    by_kind = defaultdict(list)
    for warning in warnings:
        by_kind[warning.kind].append(warning)
    for kind, found in by_kind.items():
        sentences = list(dict.fromkeys(map(str, found)))
        for sentence in sentences[:MOST_OF_A_KIND]:
            say(f"Warning: {sentence}", err=True)
        if len(sentences) > MOST_OF_A_KIND:
            say(f"Warning: {len(sentences) - MOST_OF_A_KIND} more of this kind ({kind}).", err=True)


def say(text: str, *, err: bool = False) -> None:
    """Print text that may hold file names, which must not steer the terminal."""
    typer.echo("".join(c if c.isprintable() or c.isspace() else ascii(c)[1:-1] for c in text), err=err)


@contextmanager
def reporting() -> Iterator[Callable[[str, int, int], None]]:
    """Show progress on a terminal, and turn the errors meant for users into a message and exit status 1."""
    from tqdm import tqdm

    from scoring import ModelError

    logging.basicConfig(format="%(message)s")
    for package in "carriers", "scoring", "collage":
        logging.getLogger(package).setLevel(logging.INFO)
    bars: dict[str, Any] = {}

    def progress(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            bars[stage] = tqdm(desc=stage, total=total, unit="", leave=False, disable=None)
        bars[stage].update(done - bars[stage].n)
        if done == total:
            bars.pop(stage).close()

    try:
        yield progress
    except (CollageError, ModelError) as error:
        for bar in bars.values():
            bar.close()
        say(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
