"""SAM 2.1 (Ravi et al. 2024): embed a picture once, slowly, then answer each hint in milliseconds."""

from dataclasses import dataclass
from typing import Self

import safetensors.torch
import torch
from PIL import Image

from culturize.engine.hardware import Hardware
from culturize.engine.rooms.networks import IMAGENET, as_input, load_network
from culturize.engine.rooms.regions import Floats, Hint
from lab.pictures.features import best_device

SEGMENTER = "facebook/sam2.1-hiera-tiny"
HINT_SIDE = 1024  # Hints are in these units whatever the side at which a picture was embedded.


@dataclass(frozen=True, eq=False)
class Embedding:
    """A picture as the segmenter sees it: feature maps at 1/4, 1/8 and 1/16 of the embedded side."""

    size: tuple[int, int]
    features: tuple[torch.Tensor, ...]

    def to_bytes(self) -> bytes:
        """Half precision: 8 MB. Only a cache, which can always be made again from the picture."""
        return safetensors.torch.save({str(i): level.half().contiguous() for i, level in enumerate(self.features)})

    @classmethod
    def from_bytes(cls, data: bytes, size: tuple[int, int]) -> Self:
        levels = safetensors.torch.load(data)
        return cls(size, tuple(levels[name].to(best_device(), torch.float32) for name in sorted(levels)))


@torch.inference_mode()
def embed(image: Image.Image, side: int = 1024) -> Embedding:
    """`side` is a multiple of 32. 512 takes a fifth of the time, and serves for an object that fills the picture."""
    network = load_network("Sam2Model", SEGMENTER)
    with Hardware.best().autocast():
        encoded = network.vision_encoder(as_input(image, (side, side), IMAGENET), return_dict=True)
    levels = [level.float() for level in encoded.fpn_hidden_states]
    decoder = network.mask_decoder
    coarse = levels[2] + network.no_memory_embedding.view(1, -1, 1, 1)
    return Embedding(image.size, (decoder.conv_s0(levels[0]), decoder.conv_s1(levels[1]), coarse))


@torch.inference_mode()
def segment(embedding: Embedding, hint: Hint, draft: Floats | None = None) -> tuple[Floats, Floats]:
    """Logits over the whole picture (n, side / 4, side / 4), positive on the object, and each one's predicted IoU.

    n is 3, for a hint can mean a part, the object or the group that it is in. Given one of them back as a `draft`,
    it returns that one alone, tidied.
    """
    network = load_network("Sam2Model", SEGMENTER)
    *fine, coarse = embedding.features
    scale = HINT_SIDE / coarse.new_tensor(embedding.size)
    points = labels = box = None
    if hint.clicks:
        points = coarse.new_tensor([click[:2] for click in hint.clicks])[None, None] * scale
        labels = coarse.new_tensor([click.inside for click in hint.clicks], dtype=torch.int)[None, None]
    if hint.box:
        box = coarse.new_tensor(hint.box)[None, None] * scale.repeat(2)
    sparse, dense = network.prompt_encoder(points, labels, box, None)
    dense = (
        dense[..., :1, :1] if draft is None else network.prompt_encoder.mask_embed(coarse.new_tensor(draft)[None, None])
    )
    # The network's own forward pass fixes the side at 1024, so the grid of positions is laid out here.
    centres = (torch.arange(coarse.shape[-1], device=coarse.device) + 0.5) / coarse.shape[-1]
    grid = torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1)
    positions = network.shared_image_embedding(grid).permute(2, 0, 1)[None]
    with Hardware.best().autocast():
        logits, quality, *_ = network.mask_decoder(
            image_embeddings=coarse,
            image_positional_embeddings=positions,
            sparse_prompt_embeddings=sparse,
            dense_prompt_embeddings=dense,
            multimask_output=draft is None,
            high_resolution_features=fine,
        )
    return logits[0, 0].float().cpu().numpy(), quality[0, 0].float().cpu().numpy()
