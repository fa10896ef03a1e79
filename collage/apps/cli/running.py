"""Commands that run for a long time: batches, and the server."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import collage
from collage.apps.cli.parameters import COLLAGE_OPTIONS, Overwrite, Values, gathering, with_free_texts, with_machine
from collage.apps.cli.terminal import reporting, say
from collage.options import MachineOptions


@with_machine
@gathering("defaults", COLLAGE_OPTIONS)
def batch(
    context: typer.Context,
    jobs: Annotated[
        Path, Argument(help="A .jsonl or .csv file of jobs; with --each-folder, a folder.", readable=False)
    ],
    each_folder: Annotated[bool, Option("--each-folder", help="Make one collage of each subfolder.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="With --each-folder: the folder to write in.")] = None,
    file_type: Annotated[str, Option("--format", help="With --each-folder: jpg, png, webp, avif, tif or pdf.")] = "jpg",
    workers: Annotated[int | None, Option(min=1, help="Jobs at once on this machine. By default, one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")] = None,
    force: Annotated[bool, Option("--force", help="Also redo the jobs that are up to date.")] = False,
    skip_unreadable: Annotated[
        bool, Option("--skip-unreadable", help="Make a job's collage even if a photo that it names cannot be read.")
    ] = False,
    overwrite: Overwrite = False,
    save_plans: Annotated[bool, Option("--save-plans", help="Also write a .json plan beside each output.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print each result as a line of JSON.")] = False,
    *,
    defaults: Values,
    machine: Values,
) -> None:
    """Make many collages. The options that a job can have too apply where it does not say."""
    from tqdm import tqdm

    from collage.apps.batch.jobs import folder_jobs

    if output and not each_folder:
        context.fail("--output goes with --each-folder. In a job file, each job names its output.")

    def show(result: Any) -> None:
        with tqdm.external_write_mode():
            say(json.dumps(asdict(result)) if as_json else str(result))

    with reporting() as progress:
        results = collage.batch(
            folder_jobs(jobs, output, file_type) if each_folder else jobs,
            defaults=with_free_texts(defaults),
            workers=workers,
            scheduler=scheduler,
            force=force,
            skip_unreadable=skip_unreadable,
            overwrite=overwrite,
            save_plans=save_plans,
            progress=progress,
            on_result=show,
            **machine,
        )
    counts = {status: sum(result.status == status for result in results) for status in ("made", "unchanged", "failed")}
    say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".", err=True)
    raise typer.Exit(bool(counts["failed"]))


@with_machine
def serve(
    port: Annotated[int, Option(min=1, max=65535)] = 8501,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[str, Option(envvar="COLLAGE_TOKEN", help="What every client must present.")] = "",
    api_only: Annotated[bool, Option("--api-only", help="Serve /api without the web app.")] = False,
    *,
    machine: Values,
) -> None:
    """Start the web app and the HTTP API, by default for this computer only."""
    from collage.apps.serve import run

    with reporting():
        run(host, port, token, MachineOptions.checked(**machine), api_only=api_only)
