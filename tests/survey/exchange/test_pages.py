import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from survey.exchange.models import Import
from survey.models import Share, Study
from survey.studies import share
from tests.survey.exchange.files import as_csv, bring, paper_form, rows_of

pytestmark = pytest.mark.django_db

ROWS = paper_form(4, ratings=2, pairs=0, scenes=0)


def upload(rows=ROWS):
    return SimpleUploadedFile("form.csv", as_csv(rows))


def test_the_papers_form_is_corrected_imported_exported_and_undone(page, live_server, sign_in, researcher, tmp_path):
    (tmp_path / "form.csv").write_bytes(as_csv(paper_form(12)))
    sign_in(page, live_server.url, researcher.username)
    page.goto(f"{live_server.url}/data/import/")
    page.get_by_label("Drop the export here").set_input_files(tmp_path / "form.csv")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Read as Google Forms")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("example.org")

    def fill(shown, **patterns):
        page.locator("#filter").fill(shown)
        page.locator("#pick-all").check()
        for field, pattern in patterns.items():
            page.locator("#fill-field").select_option(field)
            page.locator("#fill-values").fill(pattern)
            page.locator("#fill").click()

    fill("rating of a picture", group="E, O, E2O, O2E", object_class="vase*4, sofa*4, pillow*4, lamp*4")
    fill("which looks", group="E, O2E", other_group="E2O, O", object_class="vase*4, sofa*4, pillow*4, lamp*4")
    fill("which room", group="GCult", other_group="PCult")
    page.get_by_label("Name of the new study").fill("The paper")
    page.get_by_role("button", name="Import 12 people").click()
    expect(page.get_by_text("Imported 12 people from form.csv.")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download long.csv").click()
    assert download.value.suggested_filename == "the-paper-imported-long.csv"
    rows = rows_of(download.value.path().read_bytes())[:74]
    assert [(row["object_class"], row["group"]) for row in rows[2:34:2]] == [
        (name, group) for name in ("vase", "sofa", "pillow", "lamp") for group in ("E", "O", "E2O", "O2E")
    ]
    sides = {"Left": "left_group", "Right": "right_group"}
    assert [row["value"] for row in rows[34:]] == [
        row[sides[cell]] for row, cell in zip(rows[34:], paper_form(1)[1][36:], strict=True)
    ]
    assert [row["left_group"] for row in rows[34:]] == ["E", "E", "O2E", "O2E"] * 8 + ["GCult"] * 8

    definition = Study.objects.get().draft
    assert [(h.key, h.primary.kind) for h in definition.hypotheses] == [
        ("H1", "rated_higher"), ("H2", "rated_higher"), ("H3", "correlates"), ("H4", "wins_pairs"),
    ]  # fmt: skip
    assert definition.hypotheses[1].primary.question == "how_much_do_you_like_it"

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("The import of form.csv is undone.")).to_be_visible()
    assert not Study.objects.exists()


def test_a_file_that_is_no_table_is_refused_on_the_page_and_not_kept(researcher_client):
    response = researcher_client.post("/data/import/", {"file": upload([["a", "b"]])})
    assert "form.csv has a header and no rows" in response.text
    assert not Import.objects.exists()


def test_a_files_words_stay_text_in_the_preview(researcher_client):
    rows = [["id", "<b>bold</b>"], [1, '"></script><i>x']]
    text = researcher_client.post("/data/import/", {"file": upload(rows)}, follow=True).text
    assert "&lt;b&gt;bold" in text
    assert "<b>bold" not in text
    assert "<i>x" not in text


def test_the_preview_can_be_read_in_another_encoding(researcher_client):
    file = SimpleUploadedFile("a.csv", "id,Città\n1,Forlì\n".encode())
    address = researcher_client.post("/data/import/", {"file": file}).url
    assert "CittÃ" in researcher_client.post(address, {"encoding": "windows-1252"}, follow=True).text
    text = researcher_client.post(address, {"encoding": "ascii"}, follow=True).text
    assert "a.csv is not in ascii" in text
    assert "CittÃ" in text


def test_outsiders_see_nothing_and_viewers_neither_import_nor_get_ids(researcher, make_member, client_for):
    done, other = bring(researcher, ROWS), make_member("other")
    client, study = client_for(other), done.study
    addresses = [f"/data/{study.pk}/", f"/data/{study.pk}/export/wide.csv", f"/data/imports/{done.pk}/mapping.json"]
    addresses += [f"/api/v1/studies/{study.pk}/exports/wide.csv", f"/api/v1/imports/{done.pk}/"]
    assert {client.get(address).status_code for address in addresses} == {404}

    share(study, other, Share.Role.VIEW, by=researcher)
    assert {client.get(address).status_code for address in addresses} == {200}
    assert client.get(f"/data/{study.pk}/export/ids.csv").status_code == 403
    assert client.get(f"/api/v1/studies/{study.pk}/exports/ids.csv").status_code == 403
    assert client.post(f"/api/v1/imports/{done.pk}/undo/").status_code == 400
    assert client.post("/api/v1/imports/", {"file": upload(), "study": study.pk}).status_code == 400
    waiting = client_for(researcher).post("/api/v1/imports/", {"file": upload(), "study": study.pk}).json()
    assert client.get(f"/data/imports/{waiting['id']}/").status_code == 404


def test_the_api_previews_corrects_commits_and_undoes(researcher_client):
    rows = [list(row) for row in ROWS]
    rows[2][4] = "dunno"
    sent = researcher_client.post("/api/v1/imports/", {"file": upload(rows), "study_name": "Vases"}).json()
    address = f"/api/v1/imports/{sent['id']}/"
    sent["mapping"]["columns"][4].update(use="rating", picture="Picture 1", answers=["1-5"], no_answer=[])
    changed = researcher_client.patch(address, json.dumps({"mapping": sent["mapping"]}), "application/json").json()
    assert "row 3, column 5" in changed["preview"]["problems"][0]
    assert "Nothing was imported" in researcher_client.post(f"{address}commit/").json()["error"]["message"]

    sent["mapping"]["columns"][4]["no_answer"] = ["dunno"]
    researcher_client.patch(address, json.dumps({"mapping": sent["mapping"]}), "application/json")
    done = researcher_client.post(f"{address}commit/").json()
    assert (done["state"], done["added"], done["preview"]) == ("imported", 4, None)
    wide = researcher_client.get(f"/api/v1/studies/{done['study']}/exports/wide.csv", headers={"Accept": "text/csv"})
    assert len(rows_of(b"".join(wide.streaming_content))) == 4
    assert researcher_client.delete(address).status_code == 400
    assert researcher_client.post(f"{address}undo/").json()["state"] == "undone"
