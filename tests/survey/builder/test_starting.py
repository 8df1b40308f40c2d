from django.db import connection
from django.test.utils import CaptureQueriesContext

from survey.models import Study
from survey.studies import duplicate, publish
from tests.survey.studies import Visitor


def test_the_template_says_what_is_missing_before_and_after_it_makes_the_study(researcher_client, vases):
    form = {"name": "Mine", "sets": [vases.pk], "own_cultures": ["Greek"]}
    tried = researcher_client.post("/studies/new/", form, headers={"HX-Request": "true"})
    assert "sofa, pillow, lamp" in tried.text
    assert not Study.objects.exists()
    assert "sofa, pillow, lamp" in researcher_client.post("/studies/new/", form, follow=True).text
    assert "Greek culture" in Study.objects.get().draft.section["ratings"].questions[0].prompt["en"]


def test_the_template_asks_for_what_it_cannot_guess(researcher_client, vases):
    form = {"name": "Mine", "sets": [vases.pk]}
    assert "Choose the participants&#x27; own culture" in researcher_client.post("/studies/new/", form).text
    form["own_cultures"] = ["Greek", "Chinese"]
    assert "Give these cultures one name" in researcher_client.post("/studies/new/", form).text
    assert not Study.objects.exists()


def test_a_blank_study_starts_with_consent_in_its_own_language(researcher_client):
    researcher_client.post("/studies/new/blank/", {"name": "Vasi", "language": "it"})
    draft = Study.objects.get().draft
    assert (draft.languages, draft.title) == (["it"], {"it": "Vasi"})
    assert draft.consent.text["it"].startswith("La partecipazione è volontaria.")


def test_the_list_counts_people_with_queries_that_do_not_grow(researcher, researcher_client, study):
    publish(study, by=researcher)
    Visitor(study).start().finish()
    with CaptureQueriesContext(connection) as few:
        assert "1 completed" in researcher_client.get("/studies/").text
    for _ in range(5):
        duplicate(study, by=researcher)
    with CaptureQueriesContext(connection) as many:
        assert researcher_client.get("/studies/?q=copy").text.count("Vases (copy)") == 5
    assert len(many) == len(few)
