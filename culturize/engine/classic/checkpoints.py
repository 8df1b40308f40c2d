"""The authors' `*_net_G_A.pth` files: bare state dictionaries, from which the layout has to be inferred."""

import io
import re
from collections.abc import Mapping

import torch
from torch import Tensor

from culturize.engine.classic.networks import Generator, Layout
from lab.errors import InputError

STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


def read_checkpoint(data: bytes, name: str) -> Generator:
    """Only tensors are unpickled, so the file cannot run code."""
    try:
        state = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except Exception as error:  # The unpickler raises whatever the damage happens to cause.
        raise InputError(
            f"{name} is not a file of plain PyTorch weights. Choose a file such as latest_net_G_A.pth."
        ) from error
    if not isinstance(state, Mapping) or not all(isinstance(value, Tensor) for value in state.values()):
        raise _not_a_generator(name)
    return generator_from({str(key).removeprefix("module."): value for key, value in state.items()}, name)


def generator_from(state: Mapping[str, Tensor], name: str) -> Generator:
    first = state.get("model.1.weight")
    blocks = {match[1] for key in state if (match := re.match(r"model\.(\d+)\.conv_block\.", key))}
    if first is None or first.shape[1:] != (3, 7, 7) or not blocks or len(first) > 256 or len(blocks) > 32:
        raise _not_a_generator(name)
    seventh = state.get("model.10.conv_block.6.weight")
    layout = Layout(
        filters=len(first),
        blocks=len(blocks),
        dropout=seventh is not None and seventh.ndim == 4,
        batch_norm="model.2.weight" in state,
    )
    # Old versions of PyTorch saved statistics for instance norms, which never use them.
    kept = {key: value for key, value in state.items() if layout.batch_norm or not key.endswith(STATISTICS)}
    generator = Generator(layout)
    try:
        generator.load_state_dict(kept)
    except RuntimeError as error:
        raise _not_a_generator(name) from error
    return generator


def write_checkpoint(generator: Generator) -> bytes:
    buffer = io.BytesIO()
    torch.save({key: value.cpu().contiguous() for key, value in generator.state_dict().items()}, buffer)
    return buffer.getvalue()


def _not_a_generator(name: str) -> InputError:
    return InputError(
        f"{name} is not a CycleGAN ResNet generator for colour pictures. Choose a file such as latest_net_G_A.pth; "
        "discriminators (net_D), U-Nets and CUT's antialiased generator cannot be used."
    )
