"""The training command."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from scoring.atomic import WriteError
from scoring.errors import ModelError
from scoring.nets.model import Model
from scoring.runtime.engines import engine_for
from scoring.runtime.preprocessing import reduced
from scoring.runtime.weights import FILES, FOLDER_VARIABLE, WEIGHTS, cache_folder, find_model
from scoring.training import datasets
from scoring.training.export import is_model_folder, write_model
from scoring.training.fit_ranker import Table, fit_ranker
from scoring.training.pipeline import Pipeline, describe, ranker_inputs
from scoring.training.ratings import Ratings, RatingsError, read_ratings, report
from scoring.training.stages import STEPS
from scoring.vocabulary import AS_LABELLED, HALF, KEPT_SHARES

DEFAULT_CACHE = cache_folder() / "training"


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Folder of the labelled sets.")
    ] = None,
    ratings: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A CSV file of grades.")] = None,
    cache: Annotated[
        Path, typer.Option(help="Folder for finished stages and checkpoints, about 3 GB.")
    ] = DEFAULT_CACHE,
    steps: Annotated[int, typer.Option(min=1, help="Batches that the backbone is trained on.")] = STEPS,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace files that training did not write.")
    ] = False,
) -> None:
    """Retrain everything from --data, adapt the retargetability network to --ratings, or both."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("scoring").setLevel(logging.INFO)
    if not (data or ratings):
        raise typer.BadParameter("Give --data, --ratings or both.")
    missing = [name for name in datasets.SETS if data and not (data / name).is_dir()]
    if missing:
        raise typer.BadParameter(f"{data} has no folder for: {', '.join(missing)}")
    try:
        start = None if data else find_model()
        _check_output(output, start, overwrite)
        rated = read_ratings(ratings) if ratings else None
        if rated:
            typer.echo(report(rated))
        if data:
            model = Pipeline(data, cache, torch.device(engine_for("auto")), steps=steps, seed=seed).train()
        else:
            model = Model.load(find_model() / WEIGHTS)
        if rated:
            model.ranker = fit_ranker(_rated_table(model, rated), seed, start=model.ranker)
        _check_output(output, start, overwrite)
        write_model(model, output)
    except (RatingsError, ModelError, WriteError) as error:
        raise typer.BadParameter(str(error)) from None
    typer.echo(f"Wrote {output}. Give that folder as --model-dir, or in {FOLDER_VARIABLE}.")


def _check_output(output: Path, start: Path | None, overwrite: bool) -> None:
    if output.is_file() or output.suffix == ".safetensors" or not output.parent.is_dir():
        raise typer.BadParameter(f"The output is a folder, inside one that exists, and not {output}.")
    if start and output.exists() and output.samefile(start):
        raise typer.BadParameter(f"Training starts from {output}. Choose another name for the output.")
    if any((output / name).exists() for name in FILES) and not (overwrite or is_model_folder(output)):
        raise typer.BadParameter(f"{output} has files that training did not write. Choose another, or --overwrite.")


def _rated_table(model: Model, ratings: Ratings) -> Table:
    """People grade results at half the long side. One minus their mean grade stands in for the damage there."""
    try:
        images = [reduced(datasets.Sample(path).image()) for path in ratings.photos]
    except OSError as error:
        raise typer.BadParameter(f"A rated photo cannot be read: {error}") from None
    damage = np.full((len(images), 2, len(KEPT_SHARES), AS_LABELLED + 1), np.nan)
    damage[:, 0, HALF, :AS_LABELLED] = 1 - ratings.mean_grades
    inputs = ranker_inputs(model, images, describe(model, images))
    return Table(*inputs, torch.tensor(damage).float(), torch.tensor(ratings.attributes).float())


if __name__ == "__main__":
    typer.run(train)
