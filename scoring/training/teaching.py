"""Let the teachers fill in every label that people did not give. These labels are model-labelled, and trusted less."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from scoring.nets.backbone import fastest_dtype, normalised
from scoring.runtime.boxes import box_map, merged_boxes
from scoring.training.datasets import THING_OF
from scoring.training.dinov2 import Dinov2
from scoring.training.labels import SIDE, Labels, is_held
from scoring.training.losses import BOX_OF
from scoring.training.teacher import SIZES, Teacher, whole_photos
from scoring.training.views import Example
from scoring.vocabulary import ACTIONS, DENSE, DETECTED, LOOK, SCENES

DETECTOR, CLASSIFIER = "facebook/detr-resnet-50", "microsoft/resnet-50"
DETECTOR_SIZES = ((512, 384), (448, 448), (384, 512))
TRUST = 0.5
SURE, POSSIBLE = 0.55, 0.3  # a teacher's confidence above which a box counts, and above which its absence does not
SURE_DETECTION = 0.8


@torch.no_grad()
def teach(examples: Sequence[Example], teacher: Teacher, dinov2: Dinov2) -> None:
    """Add the main teacher's maps, boxes, actions, scenes and looks."""
    teacher = teacher.to(dinov2.device)
    for batch, pixels in whole_photos(examples, SIZES, "Labelling with the teacher"):
        features = dinov2(pixels)
        found, patches = teacher(features), features.float()
        for at, example in enumerate(batch):
            _teach_maps(example.labels, found.maps[at].cpu())
            _teach_boxes(example.labels, found.scores[at].sigmoid().cpu().numpy(), found.boxes[at].cpu().numpy())
            _teach_classes(example, teacher, patches[at])


@torch.no_grad()
def teach_detections(examples: Sequence[Example], device: torch.device) -> None:
    """Add DETR's boxes of people and animals, and of what people hold, ride or play with."""
    from transformers import AutoModelForObjectDetection

    model = _for_inference(AutoModelForObjectDetection.from_pretrained(DETECTOR), device)
    for batch, pixels in whole_photos(examples, DETECTOR_SIZES, "Labelling with DETR"):
        found = model(normalised(torch.from_numpy(pixels)).to(device, model.dtype))
        for example, logits, middles in zip(
            batch, found.logits.float().cpu(), found.pred_boxes.float().cpu(), strict=True
        ):
            confidence, classes = logits.softmax(1)[:, :-1].max(1)
            sure = confidence > SURE_DETECTION
            corners = torch.cat([middles[:, :2] - middles[:, 2:] / 2, middles[:, :2] + middles[:, 2:] / 2], 1)
            boxes = corners[sure].numpy()
            _teach_things(example.labels, [model.config.id2label[index] for index in classes[sure].tolist()], boxes)


@torch.no_grad()
def teach_classification(examples: Sequence[Example], device: torch.device) -> None:
    """Add the activation map of ResNet-50's likeliest class."""
    from transformers import AutoModelForImageClassification

    model = _for_inference(AutoModelForImageClassification.from_pretrained(CLASSIFIER), device)
    for batch, pixels in whole_photos(examples, SIZES, "Labelling with ResNet"):
        places = model.resnet(normalised(torch.from_numpy(pixels)).to(device, model.dtype)).last_hidden_state
        for example, scores in zip(batch, model.classifier[-1](places.permute(0, 2, 3, 1)).float(), strict=True):
            example.labels.set_map("classification", _activation(scores[..., scores.mean((0, 1)).argmax()]), TRUST)


def _for_inference(model: Any, device: torch.device) -> Any:
    return model.eval().to(device, fastest_dtype(device), memory_format=torch.channels_last)


def doubt_missing_heads(labels: Labels) -> None:
    """Every person and animal has a head. Where the teacher found none, its absence must not be learned."""
    for name, body in ("heads", "person"), ("animal_heads", "animal"):
        if labels.trust[name] < 1 and not len(labels.boxes[name]):
            labels.set_map(f"unsure {name}", np.maximum(labels.map(f"unsure {name}"), labels.map(body) > 0.5))


def _teach_maps(labels: Labels, logits: Tensor) -> None:
    for name, values in zip(DENSE, logits, strict=True):
        if name not in labels.trust and name not in ("classification", "scene"):
            values = (values - values.max()).exp() if name == "gaze" else values.sigmoid()
            labels.set_map(name, values.numpy(), TRUST)


def _teach_boxes(labels: Labels, scores: np.ndarray, boxes: np.ndarray) -> None:
    """Where people's labels say nothing, take the teacher's sure boxes, and doubt its less sure ones."""
    for kind, name in enumerate(DETECTED):
        found, known = merged_boxes(scores[kind], boxes[BOX_OF[kind]], SURE), labels.boxes.get(name)
        possible = cv2.dilate((scores[kind] > POSSIBLE).astype(np.float32), np.ones((3, 3)))
        if known is None:
            labels.set_boxes(name, found, TRUST)
            labels.set_map(f"unsure {name}", possible)
        elif f"unsure {name}" in labels.trust:
            unsure = labels.map(f"unsure {name}")
            added = [
                box for box in found if (unsure * box_map(box[None], SIDE)).sum() > 0.5 * box_map(box[None], SIDE).sum()
            ]
            labels.set_boxes(name, [*known, *added])
        elif name == "heads":  # the sets of faces leave out the backs of heads
            labels.set_map("unsure heads", possible)


def _teach_classes(example: Example, teacher: Teacher, patches: Tensor) -> None:
    labels, mean = example.labels, patches.mean((1, 2))
    labels.whole["look"] = torch.nn.functional.normalize(mean[-LOOK:], dim=0).cpu().numpy()
    for dataset, layer, names in ("actions", teacher.actions, ACTIONS), ("scenes", teacher.scenes, SCENES):
        labels.whole[dataset] = layer(mean).softmax(0).cpu().numpy()
        if example.sample.dataset == dataset:
            labels.whole[dataset] = np.equal(names, str(example.sample.category)).astype(np.float32)
    scenes = labels.whole["scenes"]
    sureness = np.clip((scenes.max() - 0.35) / 0.45, 0, 1)
    evidence = teacher.scenes(patches.permute(1, 2, 0))[..., int(scenes.argmax())]
    labels.set_map("scene", sureness * _activation(evidence), TRUST)


def _teach_things(labels: Labels, names: list[str], boxes: np.ndarray) -> None:
    kinds = np.array([THING_OF.get(name, "") for name in names])
    labels.set_boxes("bodies", boxes[np.isin(kinds, ("person", "animal"))], TRUST)
    people, held = boxes[np.isin(kinds, ("person",))], np.zeros_like(labels.map("action"))
    for name, box in zip(names, boxes, strict=True):
        if is_held(name, box, people):  # the teacher's map of that kind of thing gives the box a shape
            inside = box_map(box[None], SIDE)
            shape = labels.map(THING_OF[name]) * inside
            held = np.maximum(held, np.minimum(0.4 * inside + shape / max(shape.max(), 0.05), 1))
    labels.set_map("action", held, TRUST)


def _activation(evidence: Tensor) -> np.ndarray:
    """Return how far each place's evidence for a class rises above the photo's mean, peaking at 1."""
    above = (evidence - evidence.mean()).relu()
    return (above / above.max().clamp(min=1e-6)).cpu().numpy()
