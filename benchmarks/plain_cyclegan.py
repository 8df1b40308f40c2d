"""CycleGAN written the plain way, in fp32, from the paper and its authors' defaults: the baseline, and the oracle."""

import itertools
import random

import torch
from torch import Tensor, nn


class ResnetBlock(nn.Module):
    def __init__(self, width: int, norm: type[nn.Module], dropout: bool, bias: bool) -> None:
        super().__init__()
        self.conv_block = nn.Sequential(
            nn.ReflectionPad2d(1),
            nn.Conv2d(width, width, 3, bias=bias),
            norm(width),
            nn.ReLU(True),
            *([nn.Dropout(0.5)] if dropout else []),
            nn.ReflectionPad2d(1),
            nn.Conv2d(width, width, 3, bias=bias),
            norm(width),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv_block(x)


class Network(nn.Module):
    def __init__(self, layers: list[nn.Module]) -> None:
        super().__init__()
        self.model = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return self.model(x)


def generator(
    filters: int = 64, blocks: int = 9, norm: type[nn.Module] = nn.InstanceNorm2d, dropout: bool = False
) -> Network:
    bias = norm is nn.InstanceNorm2d
    layers = [nn.ReflectionPad2d(3), nn.Conv2d(3, filters, 7, bias=bias), norm(filters), nn.ReLU(True)]
    for width in (filters, 2 * filters):
        layers += [nn.Conv2d(width, 2 * width, 3, 2, 1, bias=bias), norm(2 * width), nn.ReLU(True)]
    layers += [ResnetBlock(4 * filters, norm, dropout, bias) for _ in range(blocks)]
    for width in (2 * filters, filters):
        layers += [nn.ConvTranspose2d(2 * width, width, 3, 2, 1, 1, bias=bias), norm(width), nn.ReLU(True)]
    return Network([*layers, nn.ReflectionPad2d(3), nn.Conv2d(filters, 3, 7), nn.Tanh()])


def discriminator(filters: int = 64) -> Network:
    layers = [nn.Conv2d(3, filters, 4, 2, 1), nn.LeakyReLU(0.2, True)]
    for width, stride in ((filters, 2), (2 * filters, 2), (4 * filters, 1)):
        layers += [nn.Conv2d(width, 2 * width, 4, stride, 1), nn.InstanceNorm2d(2 * width), nn.LeakyReLU(0.2, True)]
    return Network([*layers, nn.Conv2d(8 * filters, 1, 4, 1, 1)])


class PlainCycleGAN:
    def __init__(self, filters: int = 64, blocks: int = 9) -> None:
        self.g_a, self.g_b = generator(filters, blocks), generator(filters, blocks)
        self.d_a, self.d_b = discriminator(filters), discriminator(filters)
        self.networks = nn.ModuleList([self.g_a, self.g_b, self.d_a, self.d_b])
        self.optimise_g, self.optimise_d = (
            torch.optim.Adam(itertools.chain(one.parameters(), other.parameters()), 2e-4, (0.5, 0.999))
            for one, other in ((self.g_a, self.g_b), (self.d_a, self.d_b))
        )
        self.pools: tuple[list[Tensor], list[Tensor]] = ([], [])

    def step(self, real_a: Tensor, real_b: Tensor) -> tuple[float, float]:
        """The generators' whole loss, and the sum of the discriminators'."""
        mse, l1 = nn.MSELoss(), nn.L1Loss()

        def gan(scores: Tensor, real: bool) -> Tensor:
            return mse(scores, torch.full_like(scores, real))

        fake_b, fake_a = self.g_a(real_a), self.g_b(real_b)
        again_a, again_b = self.g_b(fake_b), self.g_a(fake_a)
        self.networks[2:].requires_grad_(False)
        self.optimise_g.zero_grad()
        loss_g = gan(self.d_a(fake_b), True) + gan(self.d_b(fake_a), True)
        loss_g = loss_g + 10 * (l1(again_a, real_a) + l1(again_b, real_b))
        loss_g = loss_g + 5 * (l1(self.g_a(real_b), real_b) + l1(self.g_b(real_a), real_a))
        loss_g.backward()
        self.optimise_g.step()

        self.networks[2:].requires_grad_(True)
        self.optimise_d.zero_grad()
        loss_d = 0.0
        for judge, real, fake, pool in zip(
            self.networks[2:], (real_b, real_a), (fake_b, fake_a), self.pools, strict=True
        ):
            loss = (gan(judge(real), True) + gan(judge(query(pool, fake.detach())), False)) / 2
            loss.backward()
            loss_d += loss.item()
        self.optimise_d.step()
        return loss_g.item(), loss_d


def query(pool: list[Tensor], fake: Tensor) -> Tensor:
    if len(pool) < 50:
        pool.append(fake)
    elif random.random() > 0.5:
        slot = random.randrange(50)
        fake, pool[slot] = pool[slot], fake
    return fake
