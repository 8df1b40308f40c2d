"""The residual blocks' 3x3 convolutions with a quarter of the multiplications.

This is F(4x4, 3x3) of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016). Between blocks
a picture stays a (pixels, channels) matrix in the order that the output transform leaves, since normalising,
rectifying and adding do not care. One gather then pads, cuts tiles and reorders.
"""

import time
from collections.abc import Callable
from functools import cache, lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

TILE = 4


def _both_axes(rows: list[list[float]]) -> Tensor:
    matrix = torch.tensor(rows, dtype=torch.float64)
    return torch.kron(matrix, matrix)


# For the points 0, ±2/3, ±3/2 and infinity, which round less than the paper's 0, ±1, ±2.
_POINTS = (0, 2 / 3, -2 / 3, 3 / 2, -3 / 2)


def _powers(count: int) -> list[list[float]]:
    return [[point**power for power in range(count)] for point in _POINTS] + [[0.0] * (count - 1) + [1.0]]


KERNEL = _both_axes(_powers(3))  # (36, 9)
OUTPUT = _both_axes(_powers(TILE)).T.contiguous()  # (16, 36)
INPUT = _both_axes(_powers(6)).inverse().T.contiguous()  # (36, 36)


class Tiling:
    def __init__(self, height: int, width: int) -> None:
        self.shape = (height // TILE, width // TILE)
        order = self.to_rows(torch.arange(height * width).view(1, 1, height, width)).flatten()
        row_of_pixel = order.argsort().view(1, height, width)
        padded = F.pad(row_of_pixel, (1, 1, 1, 1), mode="reflect")[0]
        self.gather = padded.unfold(0, 6, TILE).unfold(1, 6, TILE).permute(2, 3, 0, 1).flatten()

    def to_rows(self, x: Tensor) -> Tensor:
        tiles: Tensor = x[0].unflatten(2, (-1, TILE)).unflatten(1, (-1, TILE))  # (channels, down, 4, across, 4)
        return tiles.permute(2, 4, 1, 3, 0).reshape(-1, x.shape[1]).contiguous()

    def to_picture(self, rows: Tensor) -> Tensor:
        down, across = self.shape
        pixels = rows.view(TILE, TILE, down, across, -1).permute(2, 0, 3, 1, 4)
        return pixels.reshape(1, down * TILE, across * TILE, -1).permute(0, 3, 1, 2)

    def convolve(self, rows: Tensor, kernel: Tensor) -> Tensor:
        """With reflection padding. `kernel` comes from `transform_kernel`."""
        tiles = INPUT.to(rows.dtype) @ rows.index_select(0, self.gather).view(36, -1)
        products = torch.bmm(tiles.view(36, -1, rows.shape[1]), kernel)
        return (OUTPUT.to(rows.dtype) @ products.view(36, -1)).view(len(rows), -1)


@lru_cache(maxsize=8)
def tiling_for(height: int, width: int) -> Tiling:
    with torch.inference_mode(False):
        return Tiling(height, width)


def transform_kernel(weight: Tensor) -> Tensor:
    """(outputs, inputs, 3, 3) to (36, inputs, outputs)."""
    outputs, inputs = weight.shape[:2]
    return (KERNEL.to(weight.dtype) @ weight.permute(2, 3, 1, 0).reshape(9, -1)).view(36, inputs, outputs)


@cache
def pays_off() -> bool:
    """Whether it beats direct convolution here. That depends on how well the matrix library knows the chip."""
    x = torch.ones(1, 256, 34, 34).contiguous(memory_format=torch.channels_last)
    weight = torch.ones(256, 256, 3, 3).contiguous(memory_format=torch.channels_last)
    tiling, rows, kernel = tiling_for(32, 32), torch.ones(32 * 32, 256), transform_kernel(weight)

    def cost(work: Callable[[], Tensor]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    rounds = [(cost(lambda: tiling.convolve(rows, kernel)), cost(lambda: F.conv2d(x, weight))) for _ in range(5)]
    return min(ours for ours, _ in rounds) < min(direct for _, direct in rounds)
