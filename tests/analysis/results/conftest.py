import pytest

from analysis.results import live
from survey.definition import FreeTextSection
from survey.demo import EFFECTS
from survey.models import Origin, Participation, Record, Study
from survey.paper import paper_study
from survey.responses import store_respondents
from survey.simulation import simulate
from survey.studies import create_study, publish
from tests.survey.studies import paper_set


@pytest.fixture(autouse=True)
def fresh_allowance(monkeypatch):
    monkeypatch.setattr(live, "allowance", live.Allowance())


@pytest.fixture
def add_people():
    """Stores simulated answers. Unless told otherwise, they count as real participants'."""

    def add(study, people, *, seed=0, origin=Origin.REAL, effects=EFFECTS):
        study.refresh_from_db()
        made = simulate(study.current.layout, people, seed=seed, effects=effects) if isinstance(people, int) else people
        ids = store_respondents(study.current, made, origin=Origin.SIMULATED)
        Participation.objects.filter(pk__in=ids).update(origin=origin)
        Record.objects.filter(participation__in=ids).update(origin=origin)
        Study.objects.filter(pk=study.pk).touch()
        return ids

    return add


@pytest.fixture
def study(researcher, make_picture):
    """The paper's study with two classes, a free-text question and 40 people planned. It is open and has no answers."""
    pictures = paper_set(make_picture, classes=("vase", "lamp"), each=2, rooms=3)
    paper = paper_study([pictures], own_cultures=["European"]).definition
    comment = FreeTextSection(key="why", prompt={"en": "Why?"})
    definition = paper.changed(planned_n=40, sections=[*paper.sections, comment])
    study = create_study(owner=researcher, name="Vases and lamps", definition=definition)
    publish(study, by=researcher)
    return study
