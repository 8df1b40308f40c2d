"""The pretrained networks that rooms use, each loaded once in a process."""

from functools import cache
from typing import Any

import numpy as np
import torch
from PIL import Image

from lab.pictures.features import IMAGENET_MEAN, IMAGENET_SD, best_device
from lab.pictures.weights import model_folder

# The mean and standard deviation of each channel in a network's training pictures.
Statistics = tuple[tuple[float, ...], tuple[float, ...]]
IMAGENET: Statistics = (IMAGENET_MEAN, IMAGENET_SD)
CLIP: Statistics = ((0.4815, 0.4578, 0.4082), (0.2686, 0.2613, 0.2758))


@cache
def load_network(architecture: str, hub_name: str) -> Any:
    folder = model_folder(hub_name)
    import transformers  # Takes seconds, so missing weights are reported first.

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, architecture).from_pretrained(folder).to(best_device()).eval()


def as_input(image: Image.Image, size: tuple[int, int], statistics: Statistics) -> torch.Tensor:
    """(1, 3, height, width), standardised."""
    pixels = np.asarray(image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2), np.float32) / 255
    mean, deviation = np.array(statistics, np.float32)
    return torch.from_numpy((pixels - mean) / deviation).permute(2, 0, 1)[None].to(best_device())
