"""The paper's networks. Layers sit at the authors' indices, so state dictionaries are interchangeable.

They take one picture at a time, as (1, 3, height, width) from -1 to 1, and keep it channels-last throughout.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from culturize.engine.classic import winograd

LAST = torch.channels_last


@dataclass(frozen=True)
class Layout:
    filters: int = 64
    blocks: int = 9
    # Imported checkpoints may have these. They are only ever run for inference.
    dropout: bool = False
    batch_norm: bool = False


class Block(nn.Module):
    def __init__(self, layers: list[nn.Module]) -> None:
        super().__init__()
        self.conv_block = nn.Sequential(*layers)


class Generator(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.tile = 0  # of Winograd's convolution; 0 for the direct one
        self._kernels: dict[nn.Module, Tensor] = {}
        narrow, middle, wide = (layout.filters * factor for factor in (1, 2, 4))
        bias = not layout.batch_norm

        def stage(conv: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
            norm = nn.BatchNorm2d if layout.batch_norm else nn.InstanceNorm2d
            return [conv, norm(conv.out_channels), nn.ReLU()]

        def half_block() -> list[nn.Module]:
            return [nn.ReflectionPad2d(1), *stage(nn.Conv2d(wide, wide, 3, bias=bias))]

        dropout: list[nn.Module] = [nn.Dropout()] if layout.dropout else []
        self.model = nn.Sequential(
            nn.ReflectionPad2d(3),
            *stage(nn.Conv2d(3, narrow, 7, bias=bias)),
            *stage(nn.Conv2d(narrow, middle, 3, 2, 1, bias=bias)),
            *stage(nn.Conv2d(middle, wide, 3, 2, 1, bias=bias)),
            *(Block([*half_block(), *dropout, *half_block()[:-1]]) for _ in range(layout.blocks)),
            *stage(nn.ConvTranspose2d(wide, middle, 3, 2, 1, 1, bias=bias)),
            *stage(nn.ConvTranspose2d(middle, narrow, 3, 2, 1, 1, bias=bias)),
            nn.ReflectionPad2d(3),
            nn.Conv2d(narrow, 3, 7),
            nn.Tanh(),
        )
        _initialise(self)

    def forward(self, x: Tensor) -> Tensor:
        if self.layout.batch_norm:
            for layer in self.model:
                x = x + layer.conv_block(x) if isinstance(layer, Block) else layer(x)
            return x
        # A bias just before an instance norm is subtracted again, so those are left out.
        first, *down = _convs(self.model[:10])
        *up, last = _convs(self.model[10 + self.layout.blocks :])
        x = _norm(F.conv2d(_reflect(x.contiguous(memory_format=LAST), 3), first.weight)).relu_()
        for conv in down:
            x = _norm(F.conv2d(x, conv.weight, None, 2, 1)).relu_()
        x = self._residuals(x)
        for conv in up:
            x = _norm(F.conv_transpose2d(x, conv.weight, None, 2, 1, 1)).relu_()
        return _to_rgb(_reflect(x, 3), last).tanh()

    def _residuals(self, x: Tensor) -> Tensor:
        blocks = [list(_convs(block)) for block in self.model[10 : 10 + self.layout.blocks]]
        height, width = x.shape[2:]
        tiled = self.tile and not (height % self.tile or width % self.tile)
        tiling = winograd.tiling_for(height, width, self.tile) if tiled else None

        def convolve(x: Tensor, conv: nn.Conv2d | nn.ConvTranspose2d) -> Tensor:
            if tiling is None:
                return F.conv2d(_reflect(x, 1), conv.weight)
            if conv.weight.requires_grad:
                return tiling.convolve(x, tiling.transform_kernel(conv.weight))
            if conv not in self._kernels:
                self._kernels[conv] = tiling.transform_kernel(conv.weight).contiguous()
            return tiling.convolve(x, self._kernels[conv])

        x = tiling.to_rows(x) if tiling else x
        for one, two in blocks:
            x = _norm(convolve(_norm(convolve(x, one)).relu_(), two)).add_(x)
        return tiling.to_picture(x) if tiling else x


class Discriminator(nn.Module):
    """The 70x70 PatchGAN."""

    def __init__(self, filters: int = 64) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(3, filters, 4, 2, 1), nn.LeakyReLU(0.2)]
        for factor, stride in ((1, 2), (2, 2), (4, 1)):
            width = 2 * factor * filters
            layers += [nn.Conv2d(width // 2, width, 4, stride, 1), nn.InstanceNorm2d(width), nn.LeakyReLU(0.2)]
        self.model = nn.Sequential(*layers, nn.Conv2d(8 * filters, 1, 4, 1, 1))
        _initialise(self)

    def forward(self, x: Tensor) -> Tensor:
        first, *middle, last = _convs(self.model)
        x = F.leaky_relu_(first(x.contiguous(memory_format=LAST)), 0.2)
        for conv in middle:
            x = F.leaky_relu_(_norm(F.conv2d(x, conv.weight, None, conv.stride, 1)), 0.2)
        scores: Tensor = last(x)
        return scores.to(last.weight.dtype)


def _convs(network: nn.Module) -> Iterator[nn.Conv2d | nn.ConvTranspose2d]:
    return (layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d))


def _initialise(network: nn.Module) -> None:
    for conv in _convs(network):
        nn.init.normal_(conv.weight, std=0.02)
        if conv.bias is not None:
            nn.init.zeros_(conv.bias)


def _norm(x: Tensor) -> Tensor:
    """Instance norm of one picture.

    F.instance_norm is slower, and on the CPU its gradient is silently wrong for one channels-last picture.
    """
    return F.batch_norm(x, None, None, training=True)


def _reflect(x: Tensor, margin: int) -> Tensor:
    # Autocast would convert to fp32 and back for this mere copy.
    with torch.autocast(x.device.type, enabled=False):
        return F.pad(x, (margin,) * 4, mode="reflect")


def _to_rgb(padded: Tensor, conv: nn.Conv2d | nn.ConvTranspose2d) -> Tensor:
    """Three outputs would leave most of a vector register idle, so each pass gives 2x2 pixels: twelve."""
    shifted = [F.pad(conv.weight, (right, 1 - right, down, 1 - down)) for down in (0, 1) for right in (0, 1)]
    weight = torch.stack(shifted, 1).flatten(0, 1).contiguous(memory_format=LAST)
    bias = None if conv.bias is None else conv.bias.repeat_interleave(4)
    return F.pixel_shuffle(F.conv2d(padded, weight, bias, 2), 2).to(conv.weight.dtype)
