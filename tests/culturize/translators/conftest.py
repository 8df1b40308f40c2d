import pytest

from culturize.translators.models import Translator
from lab.pictures.library import add_picture, create_set
from tests.culturize.drawings import drawn_set


@pytest.fixture
def sets(db):
    made = [create_set(culture) for culture in ("European", "East Asian")]
    for picture_set in made:
        for number, image in enumerate(drawn_set(picture_set.name)):
            add_picture(image, name=f"{number}.png", into=picture_set, author=f"{picture_set} painter", licence="CC BY")
    return made


@pytest.fixture
def starter(db):
    return Translator.objects.get(origin="starter")
