from survey.models import Study


def test_the_template_says_what_is_missing_and_publishes(researcher_client, vases):
    form = {"name": "Mine", "sets": [vases.pk], "own_cultures": ["Greek"]}
    tried = researcher_client.post("/studies/new/", form, headers={"HX-Request": "true"})
    assert "sofa, pillow, lamp" in tried.text
    assert not Study.objects.exists()
    made = researcher_client.post("/studies/new/", form, follow=True)
    assert "sofa, pillow, lamp" in made.text
    study = Study.objects.get()
    assert "Greek culture" in study.draft.section["ratings"].questions[0].prompt["en"]
    assert "Version 1 is published" in researcher_client.post(f"/studies/{study.pk}/publish/", follow=True).text
    assert "Mine" in researcher_client.get("/studies/").text
    assert researcher_client.get("/studies/new/").status_code == 200
