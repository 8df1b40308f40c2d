"""A run's working files: its prepared pictures, and its state. They are read as plain data and tensors only."""

import pickle
import zipfile
from typing import IO, Any

import torch

from culturize.engine.examples import Example, Preparation
from culturize.engine.settings import Settings
from culturize.engine.training import Training
from lab.errors import InputError

FORMAT = 1


def save_preparation(preparation: Preparation, file: IO[bytes]) -> None:
    examples = [
        vars(example) | {"png": _as_tensor(example.png), "embedding": torch.from_numpy(example.embedding)}
        for example in preparation.examples
    ]
    torch.save({"format": FORMAT, **vars(preparation), "examples": examples}, file)


def load_preparation(file: IO[bytes]) -> Preparation:
    saved = _load(file)
    examples = [
        Example(**fields | {"png": fields["png"].numpy().tobytes(), "embedding": fields["embedding"].numpy()})
        for fields in saved["examples"]
    ]
    return Preparation(examples, saved["left_out"], saved["by_model"])


def save_training(training: Training, file: IO[bytes]) -> None:
    state = training.state() | {"best": training.best and _as_tensor(training.best)}
    torch.save({"format": FORMAT, **state}, file)


def load_training(file: IO[bytes], preparation: Preparation) -> Training:
    saved = _load(file)
    training = Training(preparation.examples, saved["names"], Settings(**saved["settings"]), saved["credit"])
    training.restore(saved | {"best": None if saved["best"] is None else saved["best"].numpy().tobytes()})
    return training


def _as_tensor(data: bytes) -> torch.Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def _load(file: IO[bytes]) -> dict[str, Any]:
    try:
        saved: dict[str, Any] = torch.load(file, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, zipfile.BadZipFile, RuntimeError, EOFError) as error:
        raise InputError("The run's saved state is damaged. Start a new run.") from error
    if saved["format"] > FORMAT:
        raise InputError("The run was saved by a newer Brushstroke. Upgrade this one to go on with it.")
    return saved
