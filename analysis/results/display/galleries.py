"""Pictures in the order of their scores."""

from collections.abc import Sequence

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Gallery, Thumbnails, Tile
from analysis.stats.answers import Answers

MAX_TILES = 200


def make_tile(
    answers: Answers, thumbnails: Thumbnails, key: str, group: str, score: float, lwr: float | None, upr: float | None
) -> Tile:
    name, label = answers.picture_names.get(key, key), answers.groups.get(group, "")
    return Tile(
        name, thumbnails.get(key, ""), label, figures.colour(answers, group), apa.number(score), apa.interval(lwr, upr)
    )


def make_gallery(caption: str, tiles: Sequence[Tile]) -> Gallery:
    more = f" These are the first {MAX_TILES} of {len(tiles):,}; choose a class to see others."
    return Gallery(caption + (more if len(tiles) > MAX_TILES else ""), tiles[:MAX_TILES])
