"""Photos to try the program with: those that scikit-image installs."""

from importlib.resources import files
from pathlib import Path

NAMES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png", "camera.png")


def sample_photos() -> list[Path]:
    return [Path(str(files("skimage") / "data" / name)) for name in NAMES]
