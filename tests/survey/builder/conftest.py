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


@pytest.fixture
def colleague(make_member):
    return make_member("colleague")


@pytest.fixture
def send(researcher_client):
    """Sends one edit as the builder does, and leaves the study as the server has it."""

    def send(study, op, *path, client=researcher_client, status=200, **fields):
        edit = {"op": op, **({"path": list(path)} if path else {}), **fields}
        response = client.post(f"/studies/{study.pk}/edit/", edit, "application/json")
        assert response.status_code == status, response.text
        study.refresh_from_db()
        return response.json()

    return send
