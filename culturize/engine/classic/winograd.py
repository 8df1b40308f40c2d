"""The residual blocks' 3x3 convolutions with far fewer multiplications.

This is F(m x m, 3x3) of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016). Between blocks
a picture stays a (pixels, channels) matrix in the order that the output transform leaves, since normalising,
rectifying and adding do not care. One gather then pads, cuts tiles and reorders.
"""

import time
from collections.abc import Callable
from functools import cache, lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

# By the side of a tile, the finite points of interpolation. With 2, bf16 rounds no more than it does directly.
POINTS = {2: (0, 1, -1), 4: (0, 1, -1, 0.5, -2)}


class Tiling:
    def __init__(self, height: int, width: int, tile: int) -> None:
        self.tile, self.shape, self.terms = tile, (height // tile, width // tile), (tile + 2) ** 2
        order = self.to_rows(torch.arange(height * width).view(1, 1, height, width)).flatten()
        padded = F.pad(order.argsort().view(1, height, width), (1, 1, 1, 1), mode="reflect")[0]
        self.gather = padded.unfold(0, tile + 2, tile).unfold(1, tile + 2, tile).permute(2, 3, 0, 1).flatten()

        def powers(count: int) -> Tensor:
            rows = [[point**power for power in range(count)] for point in POINTS[tile]] + [[0] * (count - 1) + [1]]
            return torch.tensor(rows, dtype=torch.float64)

        # The awkward denominators move from the picture's transform to the kernel's.
        points = powers(3)[:-1, 1]
        denominators = F.pad((points[:, None] - points).fill_diagonal_(1).prod(1), (0, 1), value=1)[:, None]
        one_axis = (powers(tile + 2).inverse().T * denominators, powers(3) / denominators, powers(tile).T)
        self.input, self.kernel, self.output = (torch.kron(m.contiguous(), m.contiguous()) for m in one_axis)

    def to_rows(self, x: Tensor) -> Tensor:
        tiles: Tensor = x[0].unflatten(2, (-1, self.tile)).unflatten(1, (-1, self.tile))  # (c, down, m, across, m)
        return tiles.permute(2, 4, 1, 3, 0).reshape(-1, x.shape[1]).contiguous()

    def to_picture(self, rows: Tensor) -> Tensor:
        (down, across), tile = self.shape, self.tile
        pixels = rows.view(tile, tile, down, across, -1).permute(2, 0, 3, 1, 4)
        return pixels.reshape(1, down * tile, across * tile, -1).permute(0, 3, 1, 2)

    def transform_kernel(self, weight: Tensor) -> Tensor:
        """(outputs, inputs, 3, 3) to (terms, inputs, outputs)."""
        taps = weight.permute(2, 3, 0, 1).reshape(9, -1)
        return (self.kernel.to(weight.dtype) @ taps).view(self.terms, *weight.shape[:2]).mT

    def convolve(self, rows: Tensor, kernel: Tensor) -> Tensor:
        """With reflection padding. `kernel` comes from `transform_kernel`."""
        tiles = self.input.to(rows.dtype) @ rows.index_select(0, self.gather).view(self.terms, -1)
        products = torch.bmm(tiles.view(self.terms, -1, rows.shape[1]), kernel)
        return (self.output.to(rows.dtype) @ products.view(self.terms, -1)).view(len(rows), -1)


@lru_cache(maxsize=8)
def tiling_for(height: int, width: int, tile: int) -> Tiling:
    with torch.inference_mode(False):
        return Tiling(height, width, tile)


@cache
def pays_off(tile: int, dtype: torch.dtype) -> bool:
    """Whether it beats direct convolution here. That depends on how well the matrix library knows the chip."""
    x, weight = (
        torch.ones(shape, dtype=dtype).contiguous(memory_format=torch.channels_last)
        for shape in ((1, 256, 66, 66), (256, 256, 3, 3))
    )
    tiling = tiling_for(64, 64, tile)
    rows, kernel = torch.ones(64 * 64, 256, dtype=dtype), tiling.transform_kernel(weight)

    def cost(work: Callable[[], Tensor]) -> float:
        started = time.thread_time()
        work()
        return time.thread_time() - started

    rounds = [(cost(lambda: tiling.convolve(rows, kernel)), cost(lambda: F.conv2d(x, weight))) for _ in range(4)]
    return min(ours for ours, _ in rounds) < min(direct for _, direct in rounds)
