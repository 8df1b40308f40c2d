"""Picture embeddings from DINOv2. This imports torch, so only workers and commands use it. It needs no Django."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps

from lab.pictures.weights import model_folder

NETWORK = "facebook/dinov2-small"
DIMENSIONS = 384
SIDE = 224
BATCH = 16
IMAGENET_MEAN, IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def _network() -> Any:
    from transformers import Dinov2Model
    from transformers.utils import logging

    logging.disable_progress_bar()
    return Dinov2Model.from_pretrained(model_folder(NETWORK)).eval().to(best_device())


def embed(images: Iterable[Image.Image]) -> NDArray[np.float32]:
    """The class token of each RGB picture, not normalised: (pictures, 384). Nothing is cropped away."""
    mean, sd = (torch.tensor(values).view(1, 3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_SD))
    squares = (np.asarray(_square(image)) for image in images)
    rows = [np.empty((0, DIMENSIONS), np.float32)]
    with torch.inference_mode():
        while batch := list(islice(squares, BATCH)):
            pixels = (torch.from_numpy(np.stack(batch)).permute(0, 3, 1, 2) / 255 - mean) / sd
            rows.append(_network()(pixel_values=pixels.to(best_device())).pooler_output.cpu().numpy())
    return np.concatenate(rows)


def _square(image: Image.Image) -> Image.Image:
    """Padded with the colour of a corner, which is usually the backdrop's."""
    if min(image.size) * SIDE < max(image.size):
        image = image.resize((SIDE, SIDE))
    return ImageOps.pad(image, (SIDE, SIDE), Image.Resampling.BICUBIC, color=image.getpixel((0, 0)))  # type: ignore[arg-type]
