"""What participants wrote in their own words, a page at a time."""

from dataclasses import dataclass

import numpy as np

from survey.layout import MISSING
from survey.reading import read_texts
from survey.records import Records


@dataclass(frozen=True)
class Written:
    participant: int
    question: str
    prompt: str
    text: str


class Comments:
    """A sequence for a paginator, newest first, which reads only the slice that is asked for."""

    def __init__(self, records: Records) -> None:
        self.records, self.columns = records, records.layout.select("text")
        self.places = np.argwhere(records.code_matrix(self.columns) != MISSING)[::-1]

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, part: slice) -> list[Written]:
        places = self.places[part]
        texts = {(c.participation, c.column): c.text for c in read_texts(self.records.where(np.unique(places[:, 0])))}
        wanted = [(int(self.records.ids[row]), self.columns[column]) for row, column in places.tolist()]
        return [Written(pk, c.key, c.prompt, text) for pk, c in wanted if (text := texts.get((pk, c.key)))]
