"""The `collage` command. Heavy imports wait until a command runs."""

import atexit
import gc
import os

import typer

from collage.apps.cli import crops, making, photos, running
from collage.apps.interrupts import stopping_promptly


def _collect_less() -> None:
    """The libraries make very many lasting objects, and sweeping them would take a tenth of a short run."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


app = typer.Typer(
    callback=_collect_less,
    help="Photo collages that keep what matters in every photo.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(making.make, making.demo, making.render),
    *(crops.retarget, photos.compare, photos.assess, photos.score),
    *(running.batch, running.serve),
):
    app.command()(command)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our threads fill the cores, and its own would only spin
    with stopping_promptly():
        app(prog_name="collage")
