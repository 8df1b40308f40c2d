"""The default home of stored files."""

import os
import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """A folder in which a file appears whole and on disk, or not at all, whenever the process dies."""

    def _save(self, name: str, content: "File[bytes]") -> str:
        folder = Path(self.path(name)).parent
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".partial-") as draft:
            for chunk in content.chunks():
                draft.write(chunk.encode() if isinstance(chunk, str) else chunk)
            draft.flush()
            os.fsync(draft.fileno())
            while True:
                try:
                    os.link(draft.name, self.path(name))
                except FileExistsError:
                    name = self.get_available_name(name)
                else:
                    return name.replace("\\", "/")
