"""Where to compute, and in what precision."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Self

import torch

from lab.pictures.features import best_device


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool

    @classmethod
    def best(cls) -> Self:
        """bf16 only where the chip has instructions for it: emulated, it is slower than fp32."""
        device = best_device()
        if device.type == "cuda":
            return cls(device, torch.cuda.is_bf16_supported(including_emulation=False))
        native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        return cls(device, device.type == "cpu" and native and torch.backends.mkldnn.is_available())

    def autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def __str__(self) -> str:
        return f"{self.device.type.upper()}, {'bf16' if self.bf16 else 'fp32'}"
