"""Translating with a classic generator, at any size."""

import copy

import numpy as np
import torch
from torch import Tensor

from culturize.engine.classic import winograd
from culturize.engine.classic.networks import LAST, Generator
from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware
from culturize.engine.rasters import LUMA, Raster, blur, resize, size_of


def place(generator: Generator, hardware: Hardware) -> Generator:
    """On the device, set to compute in the way that is quickest there."""
    # Having freed a block this large, glibc reuses smaller ones. Otherwise page faults double each layer's time.
    torch.empty(31 * 1024**2, dtype=torch.uint8)
    # Larger tiles save more and round more, which only fp32 can afford.
    tile, dtype = (2, torch.bfloat16) if hardware.bf16 else (4, torch.float32)
    generator.tile = tile if hardware.device.type == "cpu" and winograd.pays_off(tile, dtype) else 0
    return generator.to(hardware.device, memory_format=LAST)  # type: ignore[call-overload,no-any-return]


def as_input(rgb: Tensor) -> Tensor:
    """uint8 (height, width, 3) to what the networks take."""
    return rgb[None].permute(0, 3, 1, 2) / 127.5 - 1


class ClassicPainter:
    """One direction of a trained translator."""

    def __init__(self, generator: Generator, size: int, hardware: Hardware) -> None:
        self.generator = place(copy.deepcopy(generator).eval().requires_grad_(False), hardware)
        self.size, self.hardware = size, hardware

    def __call__(self, cutout: Cutout, variant: int = 0) -> Cutout:
        """Works at the scale that it was trained at, keeping the aspect. There is only one variant."""
        columns, rows = size_of(cutout.rgb, self.size / cutout.span / 16)
        small = resize(cutout.rgb, (16 * columns, 16 * rows))
        with torch.no_grad(), self.hardware.autocast():
            output = self.generator(as_input(torch.tensor(small, device=self.hardware.device)))
        painted = (output[0].float().permute(1, 2, 0).cpu().numpy() + 1) * 127.5
        whole = resize(painted, size_of(cutout.rgb))
        if cutout.span > 1.1 * self.size:
            whole += _detail(cutout.rgb, small, painted)
        return Cutout(np.clip(whole + 0.5, 0, 255).astype(np.uint8), cutout.mask)

    def tensors(self) -> dict[str, Tensor]:
        return self.generator.state_dict()


def _detail(source: Raster, small: Raster, painted: Raster) -> Raster:
    """The source's lines that were too fine for the network, coloured as it coloured the coarser ones nearby."""
    luma = (small @ LUMA)[..., None]
    varying = luma - blur(luma, 2)[..., None]
    slope = blur(varying * (painted - blur(painted, 2)), 2) / (blur(varying**2, 2)[..., None] + 30)
    fine = source @ LUMA - resize(luma, size_of(source))
    detail: Raster = resize(slope, size_of(source)) * fine[..., None]
    return detail
