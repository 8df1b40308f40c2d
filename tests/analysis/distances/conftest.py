import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.distances.uploads import upload_scores
from survey.definition import Definition
from survey.models import Origin
from survey.records import Respondent
from survey.responses import store_respondents
from survey.studies import create_study, publish

# Invented scores on real names.
SCORES = {"PE": 10, "GH": 18, "TH": 25, "MX": 32, "JP": 45, "PL": 62, "DE": 70, "CA": 78, "AU": 88}


@pytest.fixture
def scores_file():
    def make(shift=0, name="scores.csv"):
        rows = "".join(f"{code},{score + shift}\n" for code, score in SCORES.items())
        return SimpleUploadedFile(name, f"country,idv\n{rows}".encode())

    return make


@pytest.fixture
def version(researcher, scores_file):
    """The paper's controller, refitted to SCORES."""
    return upload_scores(scores_file(), by=researcher)[1]


@pytest.fixture
def study(researcher):
    sections = [
        {"type": "country", "key": "home", "prompt": {"en": "Where do you live?"}},
        {"type": "distance", "key": "robot", "prompt": {"en": "Drag the robot."}},
    ]
    definition = Definition.parse(
        {"title": {"en": "Robots"}, "consent": {"text": {"en": "I agree."}}, "sections": sections}
    )
    made = create_study(owner=researcher, name="<b>Private</b> study", definition=definition)
    publish(made, by=researcher)
    made.refresh_from_db()
    return made


@pytest.fixture
def answer(study):
    """Two people from each country, whose distance grows with its score."""

    def store(origin=Origin.IMPORTED):
        people = [
            Respondent(values={"home": code, "robot": 60 + score // 2 + noise})
            for code, score in SCORES.items()
            for noise in (-3, 3)
        ]
        return store_respondents(study.current, people, origin=origin)

    return store
