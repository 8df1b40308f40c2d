"""The classic engine's step beside the plain implementation's, on any device."""

import numpy as np
import torch


def noise(width, height, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)


def gradients(network):
    return torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in network.parameters()])


def step_both(ours, theirs, reals, step=0):
    """From our weights: our two losses, theirs, and the relative error of each network's gradient."""
    pairs = list(zip(ours.generators + ours.discriminators, theirs.networks, strict=True))
    for own, other in pairs:
        other.load_state_dict(own.state_dict())
    losses = ours.learn(reals, step, np.random.default_rng(0))
    total = 2 * (losses["generator"] + 10 * losses["cycle"] + 5 * losses["identity"])
    expected = theirs.step(*(real.contiguous() for real in reals))
    errors = [float((gradients(a) - gradients(b)).norm() / gradients(b).norm()) for a, b in pairs]
    return (float(total), 2 * float(losses["discriminator"])), expected, errors
