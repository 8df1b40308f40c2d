"""Finds pretrained networks: in the folder that the user names, or on the Hugging Face hub. It needs no Django."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lab.errors import InputError

WEIGHTS = "model.safetensors"
CONFIGURATION = ["*.json", "*.txt"]


def model_folder(hub_name: str, on_progress: Callable[[int, int], None] | None = None) -> Path:
    """A folder with the network's configuration and weights. A download reports its bytes done and in all."""
    if chosen := os.environ.get("BRUSHSTROKE_MODELS"):
        for folder in (Path(chosen) / hub_name, Path(chosen) / hub_name.rpartition("/")[2]):
            if (folder / WEIGHTS).is_file():
                return folder

    from huggingface_hub import hf_hub_download, snapshot_download

    with suppress(OSError, ValueError):
        cached = Path(snapshot_download(hub_name, allow_patterns=[*CONFIGURATION, WEIGHTS], local_files_only=True))
        if (cached / WEIGHTS).is_file():
            return cached
    try:
        # The weights come last, so that having them means having everything.
        snapshot_download(hub_name, allow_patterns=CONFIGURATION, etag_timeout=15, tqdm_class=_progress_bar(_ignore))
        bar = _progress_bar(on_progress) if on_progress else None
        return Path(hf_hub_download(hub_name, WEIGHTS, etag_timeout=15, tqdm_class=bar)).parent
    except Exception as error:
        raise InputError(
            f"The pretrained network {hub_name} is needed and could not be downloaded ({type(error).__name__}). "
            f"On a connected machine run `hf download {hub_name} --local-dir MODELS/{hub_name}`, "
            "copy MODELS here, and set BRUSHSTROKE_MODELS to that folder."
        ) from error


def _ignore(done: int, total: int) -> None:
    pass


def _progress_bar(on_progress: Callable[[int, int], None]) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            super().__init__(*args, **{**kwargs, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            on_progress(int(self.n), int(self.total or 0))

    return Bar
