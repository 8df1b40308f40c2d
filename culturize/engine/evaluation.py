"""Scoring a translator: is the result like the target set, and is the source still recognisable in it?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import torch

from culturize.engine.cutouts import Cutout
from culturize.engine.distances import Gap, Sample, frechet, kid, measure_gap
from culturize.engine.examples import Example, embed
from culturize.engine.rasters import LUMA, Raster, resize, shrink, slope
from culturize.engine.splitting import Split
from culturize.engine.translator import Painter
from lab.pictures.features import IMAGENET_MEAN, IMAGENET_SD, best_device
from lab.pictures.weights import WEIGHTS, model_folder

INCEPTION = "timm/inception_v3.tv_in1k"
MOST_SCORED = 100  # held-out pictures of a set
MOST_REFERENCE, MOST_CLOSE_UP_REFERENCE = 1000, 48
CHECKED = 12  # training pictures of a set, on which checkpoints are compared
WANTED_STRUCTURE = 0.5
CLOSE_UP_SHARE, CLOSE_UP_SIDE = 0.45, 96


@dataclass(frozen=True)
class Evaluation:
    """Of one direction, on held-out pictures."""

    sources: int
    source_objects: int
    targets: int
    whole: Gap | None
    close_up: Gap | None
    structure: float
    #: Against the held-out targets, as in the paper. Comparable only at the same counts and with the same network.
    fid: float | None
    fid_untranslated: float | None
    fid_network: str = INCEPTION


@dataclass(frozen=True)
class Check:
    """Of a checkpoint, by direction, on training pictures: the held-out ones play no part in choosing it."""

    closed: tuple[float, ...]
    structure: tuple[float, ...]

    @property
    def merit(self) -> float:
        """Erasing the source's figures improves KID, so losing them costs more than it can gain."""
        lost = np.maximum(WANTED_STRUCTURE + 0.05 - np.array(self.structure), 0)
        return float(np.mean(np.array(self.closed) - 2 * lost))


def check(painted: Sequence[Sequence[Cutout]], splits: Sequence[Split]) -> Check:
    """`painted` has, for each set, the translations of its `checked` pictures."""
    closed, structures = [], []
    for side, results in enumerate(painted):
        sources, reference = checked(splits[side]), _sample(splits[1 - side].train[:MOST_REFERENCE], splits[1 - side])
        before = _sample(sources, splits[side])
        gap, left = (float(kid(sample, reference)[0]) for sample in (before, Sample(embed(results), before.objects)))
        closed.append((gap - left) / max(abs(gap), 1.0))
        structures.append(_mean_structure(sources, results))
    return Check(tuple(closed), tuple(structures))


def checked(split: Split) -> list[Example]:
    """Pictures given only as extra training data come last."""
    return sorted(split.train, key=lambda example: example.role == "train")[:CHECKED]


def evaluate(painter: Painter, source: Split, target: Split, tick: Callable[[], None] = lambda: None) -> Evaluation:
    sources, targets = source.held_out[:MOST_SCORED], target.held_out[:MOST_SCORED]
    originals, reals = ([example.cutout for example in examples] for examples in (sources, targets))
    results = [painter(cutout) for cutout in originals]
    before, real = _sample(sources, source), _sample(targets, target)
    known = [example for example in target.train if example.role != "train"] or target.train
    whole = measure_gap(before, Sample(embed(results), before.objects), real, _sample(known[:MOST_REFERENCE], target))

    def close_ups(cutouts: Sequence[Cutout], objects: Raster) -> Sample:
        tick()
        return Sample(embed([close_up(cutout) for cutout in cutouts]), objects)

    known = known[:MOST_CLOSE_UP_REFERENCE]
    near = measure_gap(
        close_ups(originals, before.objects),
        close_ups(results, before.objects),
        close_ups(reals, real.objects),
        close_ups([example.cutout for example in known], _sample(known, target).objects),
    )
    fids: list[float | None] = [None, None]
    if min(len(sources), len(targets)) >= 2:
        goal = _inception_features(reals, tick)
        fids = [frechet(_inception_features(cutouts, tick), goal) for cutouts in (results, originals)]
    structure = _mean_structure(sources, results)
    return Evaluation(len(sources), len(set(before.objects)), len(targets), whole, near, structure, fids[0], fids[1])


def structure_kept(source: Cutout, result: Cutout) -> float:
    """The correlation of edge strength at 256 px. The outline, which would flatter it, is left out."""
    source, result = (cutout.scaled(256 / max(cutout.mask.shape)) for cutout in (source, result))
    inside = shrink(np.pad(source.mask > 127, 1), 3)[1:-1, 1:-1]
    before, after = (slope(cutout.rgb @ LUMA)[inside] for cutout in (source, result))
    return float(np.corrcoef(before, after)[0, 1]) if inside.any() and before.std() * after.std() > 0 else 0.0


def close_up(cutout: Cutout) -> Cutout:
    """A square round the point deepest inside the object. All get one resolution, so that it cannot tell sets apart."""
    depth = cv2.distanceTransform(np.pad(cutout.mask > 127, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    deepest = np.argwhere(depth >= 0.97 * depth.max())
    row, column = deepest[np.square(deepest - deepest.mean(0)).sum(1).argmin()]
    reach = max(1, int(min(CLOSE_UP_SHARE * cutout.span / 2, 0.72 * depth.max())))
    square = cutout.rgb[max(0, row - reach) : row + reach, max(0, column - reach) : column + reach]
    return Cutout.filling(resize(square, (CLOSE_UP_SIDE, CLOSE_UP_SIDE)))


def _mean_structure(sources: Sequence[Example], results: Sequence[Cutout]) -> float:
    return float(np.mean([structure_kept(old.cutout, new) for old, new in zip(sources, results, strict=True)]))


def _sample(examples: Sequence[Example], split: Split) -> Sample:
    return Sample(np.stack([e.embedding for e in examples]), np.array([split.objects[e.name] for e in examples]))


@cache
def _inception() -> torch.nn.Module:
    from safetensors.torch import load_file
    from torchvision.models import Inception3

    with torch.device("meta"):
        network: torch.nn.Module = Inception3(aux_logits=False, init_weights=False)
    weights = load_file(model_folder(INCEPTION) / WEIGHTS)
    network.load_state_dict({key: weights[key] for key in network.state_dict()}, assign=True)
    network.fc = torch.nn.Identity()
    return network.eval().to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


@torch.inference_mode()
def _inception_features(cutouts: Sequence[Cutout], tick: Callable[[], None]) -> Raster:
    rows = []
    for cutout in cutouts:
        tick()
        pixels = ((cutout.on_grey(299) / 255 - IMAGENET_MEAN) / IMAGENET_SD).astype(np.float32)
        rows.append(_inception()(torch.from_numpy(pixels)[None].permute(0, 3, 1, 2).to(best_device())).cpu().numpy())
    return np.concatenate(rows)
