"""The discriminator: small heads on a frozen ResNet-18, which is what makes minutes enough.

After Sauer et al., "Projected GANs Converge Faster" (2021).
"""

from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval
from torch.nn.utils.parametrizations import spectral_norm

from lab.pictures.features import IMAGENET_MEAN, IMAGENET_SD
from lab.pictures.weights import WEIGHTS, model_folder

BACKBONE = "timm/resnet18.a1_in1k"
WIDTHS = (64, 128, 256)
SPREADS = (3.0, 1.7, 1.3)  # roughly, of each stage's activations


class Backbone(nn.Module):
    """The first three stages, with each batch norm folded into its convolution."""

    def __init__(self) -> None:
        super().__init__()
        weights = load_file(model_folder(BACKBONE) / WEIGHTS)

        def folded(conv: str, norm: str, stride: int) -> nn.Module:
            outputs, inputs, side, _ = weights[f"{conv}.weight"].shape
            layer = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
            batch_norm = nn.BatchNorm2d(outputs)
            for module, name in ((layer, conv), (batch_norm, norm)):
                module.load_state_dict({key: weights[f"{name}.{key}"] for key in module.state_dict()})
            return fuse_conv_bn_eval(layer.eval(), batch_norm.eval())

        self.stem = folded("conv1", "bn1", 2)
        self.branches, self.shortcuts = nn.ModuleList(), nn.ModuleList()
        for block in (f"layer{stage}.{index}" for stage in (1, 2, 3) for index in (0, 1)):
            halves = f"{block}.downsample.0.weight" in weights
            first = folded(f"{block}.conv1", f"{block}.bn1", 1 + halves)
            second = folded(f"{block}.conv2", f"{block}.bn2", 1)
            self.branches.append(nn.Sequential(first, nn.ReLU(inplace=True), second))
            self.shortcuts.append(
                folded(f"{block}.downsample.0", f"{block}.downsample.1", 2) if halves else nn.Identity()
            )
        self.requires_grad_(False)

    def forward(self, rgb: Tensor) -> list[Tensor]:
        mean, sd = (rgb.new_tensor(values).view(3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_SD))
        x = self.stem(((rgb - mean) / sd).contiguous(memory_format=torch.channels_last))
        x = F.max_pool2d(x, 3, 2, 1).relu()
        features = []
        for branch, shortcut in zip(self.branches, self.shortcuts, strict=True):
            features.append(x := branch(x).add_(shortcut(x)).relu_())
        return [x / spread for x, spread in zip(features[1::2], SPREADS, strict=True)]


@cache
def backbone_on(device: torch.device) -> Backbone:
    return Backbone().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]


class Critic(nn.Module):
    """Scores patches of one set's pictures, at each of the backbone's three scales."""

    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(width, 64, 3, stride, 1)),
                nn.LeakyReLU(0.2, inplace=True),
                spectral_norm(nn.Conv2d(64, 1, 1)),
            )
            for width, stride in zip(WIDTHS, (2, 1, 1), strict=True)
        )

    def forward(self, features: list[Tensor]) -> list[Tensor]:
        return [head(x).float() for head, x in zip(self.heads, features, strict=True)]
