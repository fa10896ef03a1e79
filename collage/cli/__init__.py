"""The `collage` command. Heavy imports wait until a command runs."""

import typer

from collage.cli import making, photos, running

app = typer.Typer(
    help="Photo collages that keep what matters in every photo.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(making.make, making.demo, making.render),
    *(photos.retarget, photos.compare, photos.assess, photos.score),
    *(running.batch, running.serve),
):
    app.command()(command)
