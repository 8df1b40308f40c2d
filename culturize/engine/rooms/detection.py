"""Finding objects by name.

DETR (Carion et al. 2020) knows vases, sofas and COCO's other classes, and sees small ones. OWL-ViT (Minderer et al.
2022) takes any word, and so supplies pillows, lamps and the rest, and a second opinion on DETR's wine glasses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from PIL import Image
from torchvision.ops import box_convert, box_iou

from culturize.engine.hardware import Hardware
from culturize.engine.rooms.networks import CLIP, IMAGENET, as_input, load_network
from culturize.engine.rooms.regions import Box
from lab.errors import InputError
from lab.pictures.features import best_device
from lab.pictures.weights import model_folder

DETECTOR = "facebook/detr-resnet-50"
WORD_DETECTOR = "google/owlvit-base-patch32"
SYNONYMS = {"couch": "sofa", "settee": "sofa", "cushion": "pillow"}
# OWL-ViT calls anything the nearest word on offer, so it is also offered what else stands in a room.
FURNISHINGS = (
    *("vase", "sofa", "pillow", "lamp", "bed", "chair", "table", "plant", "basket", "bowl", "cup"),
    *("drinking glass", "picture frame", "faucet", "towel", "door", "window", "blanket"),
)
# What stands before other things or lies on them, and would otherwise be outlined with them.
OCCLUDERS = (
    *("cup", "drinking glass", "wine glass", "bottle", "bowl", "basket", "book", "laptop"),
    *("vase", "pillow", "lamp", "table", "plant", "potted plant", "teddy bear", "cat", "dog", "person"),
)
# The scores from which each detector suggests an object, and is sure of it.
DETR_SCORES = (0.6, 0.85)
OWL_SCORES = (0.15, 0.3)
UNRIVALLED = (0.22, 4)  # OWL-ViT is sure from this score too, if that is so many times the next word's.
SMALLEST = 0.025  # Of the picture's longer side. A change to anything smaller would go unseen.
MOST_FOUND = 24


@dataclass(frozen=True)
class Detection:
    object_class: str  # Empty for something that stands in front of an object, and is to be left alone.
    box: Box
    score: float  # From 0 (barely suggested) through 1 (sure) upwards, on one scale for both detectors.

    @property
    def sure(self) -> bool:
        return self.score >= 1


@dataclass(frozen=True)
class Search:
    found: list[Detection]
    note: str = ""


@torch.inference_mode()
def find_objects(room: Image.Image, classes: Sequence[str]) -> Search:
    """Objects of the named classes, surest first, and then what hides them.

    Without OWL-ViT's weights it finds only what DETR knows, and says so.
    """
    words = {name: SYNONYMS.get(word := name.strip().lower(), word) for name in classes}
    if not words:
        return Search([])
    note, opinion = "", None
    try:
        opinion = _ask_by_word(room, tuple(dict.fromkeys([*words.values(), *FURNISHINGS])))
    except InputError as error:
        note = f"Only vases, sofas and a few other things could be looked for. {error}"
    detr = _ask_detr(room)

    def sightings(name: str, word: str) -> list[Detection]:
        found = opinion.detections(name, word) if opinion and word in opinion.words else []
        if word in detr.words:
            scores = _graded(detr.scores[:, detr.words.index(word)], DETR_SCORES)
            if name and opinion:
                scores = torch.where(opinion.doubts(detr.boxes, word), scores.clamp(max=0.5), scores)
            found += _listed(name, detr.boxes, scores)
        return found

    found = _distinct([seen for name, word in words.items() for seen in sightings(name, word)], room.size)
    others = [seen for word in OCCLUDERS if word not in words.values() for seen in sightings("", word)]
    occluders = [other for other in others if other.sure and any(_hides(other.box, seen) for seen in found)]
    return Search(found + _distinct(occluders, room.size), note)


def _hides(box: Box, seen: Detection) -> bool:
    return seen.sure and box.area < 0.6 * seen.box.area and box.within(seen.box).area > box.area / 3


@dataclass(frozen=True)
class _Opinion:
    words: tuple[str, ...]
    boxes: torch.Tensor  # (n, 4) in pixels
    scores: torch.Tensor  # (n, words)

    def detections(self, name: str, word: str) -> list[Detection]:
        own, (best, second) = self.scores[:, self.words.index(word)], self.scores.topk(2).values.T
        scores = _graded(own, OWL_SCORES)
        scores = torch.where((own >= UNRIVALLED[0]) & (own >= UNRIVALLED[1] * second), scores.clamp(min=1), scores)
        # Where another word fits better, even a high score is only a suggestion.
        scores = torch.where(own < best, (scores - 0.7).clamp(max=0.5), scores)
        return _listed(name, self.boxes, scores)

    def doubts(self, boxes: torch.Tensor, word: str) -> torch.Tensor:
        """For each box, whether something else is clearly seen in its place."""
        there = (box_iou(boxes, self.boxes) > 0.6)[..., None] * self.scores  # (boxes, n, words)
        seen = there.amax(dim=1)
        best = seen.amax(dim=1)
        clearer: torch.Tensor = (best > OWL_SCORES[0]) & (best > 1.15 * seen[:, self.words.index(word)])
        return clearer


def _ask_by_word(room: Image.Image, words: tuple[str, ...]) -> _Opinion:
    network = load_network("OwlViTForObjectDetection", WORD_DETECTOR)
    with Hardware.best().autocast():  # The heads stay outside: bf16 would round a box to 1/256 of the picture.
        grid = network.image_embedder(pixel_values=as_input(room, (768, 768), CLIP))[0].float()
    patches = grid.flatten(1, 2)
    logits, _ = network.class_predictor(patches, _embed_words(words))
    return _Opinion(words, _in_pixels(network.box_predictor(patches, grid)[0], room), logits[0].sigmoid())


@lru_cache(maxsize=32)
def _embed_words(words: tuple[str, ...]) -> torch.Tensor:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model_folder(WORD_DETECTOR))
    phrases = [f"a photo of a {word}." for word in words]
    tokens = tokenizer(phrases, padding=True, truncation=True, max_length=16, return_tensors="pt").to(best_device())
    text = load_network("OwlViTForObjectDetection", WORD_DETECTOR).owlvit
    embedded: torch.Tensor = text.text_projection(text.text_model(**tokens).pooler_output)
    return embedded[None]


def _ask_detr(room: Image.Image) -> _Opinion:
    network = load_network("DetrForObjectDetection", DETECTOR)
    scale = min(800 / min(room.size), 1333 / max(room.size))  # The sizes that it was trained at.
    size = (max(32, round(room.width * scale)), max(32, round(room.height * scale)))
    with Hardware.best().autocast():
        queries = network.model(pixel_values=as_input(room, size, IMAGENET)).last_hidden_state[0].float()
    boxes, logits = network.bbox_predictor(queries).sigmoid(), network.class_labels_classifier(queries)
    words = tuple(SYNONYMS.get(label, label) for _, label in sorted(network.config.id2label.items()))
    return _Opinion(words, _in_pixels(boxes, room), logits.softmax(dim=-1))


def _in_pixels(boxes: torch.Tensor, room: Image.Image) -> torch.Tensor:
    corners: torch.Tensor = box_convert(boxes, "cxcywh", "xyxy")
    return corners.clamp(0, 1) * boxes.new_tensor(room.size * 2)


def _graded(scores: torch.Tensor, marks: tuple[float, float]) -> torch.Tensor:
    return (scores - marks[0]) / (marks[1] - marks[0])


def _listed(name: str, boxes: torch.Tensor, scores: torch.Tensor) -> list[Detection]:
    chosen = scores >= 0
    rows = zip(boxes[chosen].round().int().tolist(), scores[chosen].tolist(), strict=True)
    return [Detection(name, Box(*box), score) for box, score in rows]


def _distinct(found: list[Detection], size: tuple[int, int]) -> list[Detection]:
    """Drops what is too small to see, and second sightings of an object or of a part of it."""
    kept: list[Detection] = []
    for new in sorted(found, key=lambda detection: -detection.score):
        visible = new.box.area and max(new.box.width, new.box.height) >= SMALLEST * max(size)
        if visible and not any(_same_object(new, old) for old in kept):
            kept.append(new)
    return kept[:MOST_FOUND]


def _same_object(one: Detection, other: Detection) -> bool:
    if one.object_class != other.object_class:
        return one.box.overlap(other.box) > 0.7
    return one.box.within(other.box).area > 0.75 * min(one.box.area, other.box.area)
