"""The training command."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from scoring.atomic import Drafts, WriteError
from scoring.nets.backbone import Backbone
from scoring.nets.model import Model, Stages
from scoring.runtime.network import Network
from scoring.runtime.weights import HEADS_VARIABLE, cache_folder, find_backbone, find_heads
from scoring.training import datasets
from scoring.training.fit_ranker import Table, fit_ranker
from scoring.training.pipeline import Pipeline, describe, ranker_inputs
from scoring.training.ratings import Ratings, RatingsError, read_ratings, report
from scoring.vocabulary import HALF, KEPT_SHARES, RANKED_CARRIERS

DEFAULT_CACHE = cache_folder() / "training"
SIGNATURE = {"software": "retarget-collage"}  # the metadata of a heads file


def train(
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The heads file to write.")],
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Folder of the labelled sets.")
    ] = None,
    ratings: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A CSV file of grades.")] = None,
    cache: Annotated[Path, typer.Option(help="Folder for features and finished stages, about 7 GB.")] = DEFAULT_CACHE,
    epochs: Annotated[int, typer.Option(min=1)] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace a file that training did not write.")
    ] = False,
) -> None:
    """Retrain everything from --data, adapt the retargetability network to --ratings, or both."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("scoring").setLevel(logging.INFO)
    if not (data or ratings):
        raise typer.BadParameter("Give --data, --ratings or both.")
    if output.suffix != ".safetensors" or not output.parent.is_dir():
        raise typer.BadParameter(f"The output must be a .safetensors file in a folder that exists, not {output}.")
    _check_replaceable(output, bool(data), overwrite)
    if data and (missing := [name for name in datasets.SETS if not (data / name).is_dir()]):
        raise typer.BadParameter(f"{data} has no folder for: {', '.join(missing)}")
    try:
        rated = read_ratings(ratings) if ratings else None
    except RatingsError as error:
        raise typer.BadParameter(str(error)) from None
    if rated:
        typer.echo(report(rated))

    model = Pipeline(data, cache, epochs=epochs, seed=seed).train() if data else Model.load(find_heads())
    if rated:
        table = _rated_table(Network(Stages(Backbone(find_backbone(), torch.device("cpu")), model)), rated)
        model.ranker = fit_ranker(table, seed, start=model.ranker.cpu())
    _check_replaceable(output, bool(data), overwrite)
    _write(model, output)
    typer.echo(f"Wrote {output}. Set {HEADS_VARIABLE} to that path to use it.")


def _check_replaceable(output: Path, from_scratch: bool, overwrite: bool) -> None:
    if not output.exists():
        return
    inputs = [find_backbone()] if from_scratch else [find_backbone(), find_heads()]
    if any(map(output.samefile, inputs)):
        raise typer.BadParameter(f"Training starts from {output}. Choose another name for the output.")
    if not overwrite and not _is_signed(output):
        raise typer.BadParameter(
            f"{output} exists, and training did not write it. Choose another name, or --overwrite."
        )


def _is_signed(path: Path) -> bool:
    try:
        with safe_open(path, "numpy") as file:
            return bool(file.metadata() == SIGNATURE)
    except (SafetensorError, OSError):
        return False


def _write(model: Model, output: Path) -> None:
    weights = model.cpu().state_dict()
    halved = {name: value.half() if value.numel() > 10_000 else value for name, value in weights.items()}
    try:
        with Drafts() as drafts:
            drafts.write(output, save({name: value.contiguous() for name, value in halved.items()}, SIGNATURE))
            drafts.commit()
    except WriteError as error:
        raise typer.BadParameter(str(error)) from None


def _rated_table(network: Network, ratings: Ratings) -> Table:
    """People grade results at half the long side. One minus their mean grade stands in for the damage there."""
    samples = [datasets.Sample(path) for path in ratings.photos]
    try:
        inputs = ranker_inputs(network, samples, describe(network, samples))
    except OSError as error:
        raise typer.BadParameter(f"A rated photo cannot be read: {error}") from None
    damage = np.full((len(samples), 2, len(KEPT_SHARES), len(RANKED_CARRIERS)), np.nan)
    damage[:, 0, HALF] = 1 - ratings.mean_grades
    return Table(*inputs, torch.tensor(damage).float(), torch.tensor(ratings.attributes).float())


if __name__ == "__main__":
    typer.run(train)
