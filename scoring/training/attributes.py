"""Labels for the 14 attributes. Few come from people: most are measurements, cut at their upper quartile."""

import cv2
import numpy as np

from carriers.measure.content import Content
from scoring.training.datasets import Sample
from scoring.vocabulary import ATTRIBUTES, CHANNELS

DECIDED = ("people", "single_object", "multiple_objects", "text")  # already yes or no, so not cut at a quartile


def measure_attributes(sample: Sample, content: Content, components: np.ndarray) -> np.ndarray:
    """Return a value for each of `ATTRIBUTES`. `components` hold human labels where there are any."""
    objects, bodies, text = (components[CHANNELS.index(name)] for name in ("objects", "bodies", "text"))
    areas = cv2.connectedComponentsWithStats((objects > 0.5).astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    subjects = int((areas > 0.01 * objects.size).sum())
    grey = content.thumbnail.astype(np.float32)
    fine = grey - cv2.GaussianBlur(grey, (0, 0), 1.5)
    roughness = cv2.resize(np.abs(fine), (16, 16), interpolation=cv2.INTER_AREA)
    small = cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA)
    values = {
        "people": content.face_count > 0 or bodies.mean() > 0.02,
        "single_object": subjects == 1,
        "multiple_objects": subjects > 1,
        "text": len(sample.text) > 0 if sample.text is not None else (text > 0.5).mean() > 0.004,
        "texture": np.percentile(roughness, 40),
        "fuzzy": (roughness < 0.15 * roughness.max()).mean(),
        "patterns": _repetition(fine),
        "contrast": small.std(),
        "content_rich": (content.detail * np.sqrt(content.importance)).mean(),
        "symmetry": 1 - (small - small[:, ::-1]).var() / (2 * small.var() + 1),
        **_line_measures(content.lines[:, [0, -1]].reshape(-1, 4) * (content.size * 2) / max(content.size)),
    }
    return np.array([values[name] for name in ATTRIBUTES], np.float32)


def to_labels(measures: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Turn rows of measures into 1 or -1, with the quartiles of the `training` rows."""
    cuts = np.where(np.isin(ATTRIBUTES, DECIDED), 0.5, np.percentile(training, 75, axis=0))
    return np.where(measures > cuts, 1, -1).astype(np.float32)


def _repetition(fine: np.ndarray) -> float:
    """Return the highest autocorrelation at a shift that beats half that shift, which a long edge does not."""
    correlation = np.fft.irfft2(np.abs(np.fft.rfft2(fine)) ** 2, fine.shape)
    down, across = np.meshgrid(np.arange(min(48, len(fine))), np.arange(-48, 48), indexing="ij")
    rise = correlation[down, across % fine.shape[1]] - correlation[down // 2, across // 2 % fine.shape[1]].clip(0)
    return float(rise[np.hypot(down, across) > 6].max() / (correlation[0, 0] + 1))


def _line_measures(lines: np.ndarray) -> dict[str, float]:
    spans = lines[:, 2:] - lines[:, :2]
    lengths, angles = np.hypot(*spans.T), np.degrees(np.arctan2(spans[:, 1], spans[:, 0])) % 180
    slant = np.minimum(angles % 90, 90 - angles % 90)
    between = np.abs((angles[:, None] - angles + 90) % 180 - 90)
    return {
        "lines": lengths.sum(),
        "diagonal": lengths[slant > 22].sum(),
        "geometry": lengths @ (between > 84) @ lengths,
        "perspective": _convergence(lines[slant > 6], lengths[slant > 6]),
    }


def _convergence(lines: np.ndarray, lengths: np.ndarray) -> float:
    """Return the greatest length of slanted lines that point, from different sides, at one place near the photo."""
    places = np.stack(np.meshgrid(*[np.linspace(-0.3, 1.3, 48)] * 2), -1).reshape(-1, 1, 2)
    towards = (places - (lines[:, :2] + lines[:, 2:]) / 2) @ [1, 1j]
    directions = (lines[:, 2:] - lines[:, :2]) @ [1, 1j]
    aimed = (np.abs(np.sin(np.angle(towards) - np.angle(directions))) < 0.05) & (np.abs(towards) > lengths / 2)
    return float((aimed @ lengths - np.abs(aimed @ (lengths * np.exp(2j * np.angle(directions))))).max())
