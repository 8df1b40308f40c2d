import pytest

from lab.pictures.library import create_set
from survey.paper import paper_study
from survey.studies import create_study


@pytest.fixture
def vases(make_picture):
    """Three Greek and three Chinese vases, each with its translation into the other culture."""
    vases = create_set("Vases")
    for culture, other in (("Greek", "Chinese"), ("Chinese", "Greek")):
        for number in range(3):
            name = f"{culture}-{number}"
            source = make_picture(
                into=vases, name=f"{name}.png", object_class="vase", culture=culture, author="A museum"
            )
            make_picture(into=vases, name=f"{name}-made.png", made_from=source, culture=other)
    return vases


@pytest.fixture
def study(researcher, vases):
    definition = paper_study([vases], own_cultures=["Greek"]).definition
    return create_study(owner=researcher, name="Vases", definition=definition)
