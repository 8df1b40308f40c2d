"""The generator: a small U-Net decides, coarsely, how to mix planes that are sharp at any size."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from culturize.engine.quick.planes import Planes

# Each dial's middle and reach. They are narrow on purpose: given the freedom, training blurs the figures and dims them
# until a critic can find no fault with them, and a person nothing to look at.
RANGES = {
    "figure": (1.1, 0.25),  # strength of the source's figures
    "outline": (1.0, 0.8),  # pigment pooling at their edges and along their inner lines
    "threshold": (0.0, 0.2),  # how much faint ink is dropped or brought out
    "firmness": (0.2, 0.7),  # from a wash to a hard edge
    "inlay": (0.0, 0.35),  # the swatch's brushwork inside wide figures
    "ornament": (0.9, 0.25),
    "light": (1.05, 0.2),
    "shade": (0.4, 0.4),
    "grain": (0.6, 0.6),
    "tint": (0.8, 0.6),
}
HUE_REACH = 0.07  # of the three more dials each for the ground's colour and the pigment's
DIALS = len(RANGES) + 6


def paint(planes: Planes, dials: Tensor) -> Tensor:
    """RGB from 0 to 1, pixel by pixel, from dials between -1 and 1. With all at 0 it is an exchange of colours."""
    *singles, ground_hue, pigment_hue = dials.split([1] * len(RANGES) + [3, 3], dim=1)
    dial = {name: middle + reach * turn for (name, (middle, reach)), turn in zip(RANGES.items(), singles, strict=True)}
    cover = planes.ink.clamp(max=1)
    drawn = (planes.ink - 4 * dial["threshold"] * cover * (1 - cover)).relu()
    cover = drawn.clamp(max=1)
    drawn = drawn + 2 * dial["firmness"] * cover * (1 - cover) * (2 * cover - 1)
    pooled = dial["outline"] * (planes.ink - planes.wash).clamp(-0.4, 0.4) + dial["inlay"] * planes.wash * planes.inlay
    ink = drawn * dial["figure"] + cover * pooled + planes.ornament * dial["ornament"]
    surface = planes.ground + HUE_REACH * ground_hue + ink * (planes.pigment + HUE_REACH * pigment_hue)
    lit = (surface + dial["tint"] * planes.tint) * (dial["light"] + dial["shade"] * planes.shade)
    return lit + dial["grain"] * planes.grain


class Generator(nn.Module):
    """Has no normalisation layers, so a crop in training and a whole object behave alike."""

    def __init__(self, widths: tuple[int, int, int] = (32, 48, 64)) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.down = nn.ModuleList([_halve(16, fine), _halve(fine, middle), _halve(middle, coarse)])
        self.context = nn.Sequential(_conv(coarse, coarse), _conv(coarse, coarse, dilation=2))
        self.narrow = nn.ModuleList([nn.Conv2d(coarse, middle, 1), nn.Conv2d(middle, fine, 1)])
        self.up = nn.ModuleList([_conv(middle, middle), _conv(fine, fine)])
        self.out = nn.Conv2d(fine, DIALS, 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                nn.init.kaiming_normal_(layer.weight, a=0.6)
                nn.init.zeros_(layer.bias)
        nn.init.zeros_(self.out.weight)

    def dials(self, planes: Planes) -> Tensor:
        """(batch, DIALS, height / 2, width / 2), for sides that are multiples of 8."""
        draft = planes.ground + (planes.ink + planes.ornament) * planes.pigment
        seen = [planes.ink, planes.wash, 4 * planes.grain, 2 * planes.shade, planes.depth - 1]
        seen += [2 * planes.height - 1, planes.room, planes.ornament, 2 * draft - 1]
        seen += [2 * planes.pigment, planes.inlay]
        x = torch.cat([torch.cat(seen, 1) * planes.mask, planes.mask], 1)
        x = x.contiguous(memory_format=torch.channels_last)
        skips = []
        for down in self.down:
            skips.append(x := down(x))
        x = x + self.context(x)
        for narrow, up, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            x = up(skip + F.interpolate(narrow(x), scale_factor=2, mode="bilinear"))
        return torch.tanh(self.out(x).float()).contiguous()

    def forward(self, planes: Planes) -> Tensor:
        return paint(planes, F.interpolate(self.dials(planes), scale_factor=2, mode="bilinear"))


def _conv(inputs: int, outputs: int, dilation: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)
    return nn.Sequential(layer, nn.LeakyReLU(0.2, inplace=True))


def _halve(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2, inplace=True))
