import zipfile

from playwright.sync_api import expect

from lab.pictures.models import Picture, PictureSet


def test_an_admin_uploads_and_labels_pictures(site, page, sign_in, tmp_path, picture_bytes):
    folder = tmp_path / "shelf"
    folder.mkdir()
    for number in range(3):
        (folder / f"{number}.png").write_bytes(picture_bytes((31, 17)))
    (folder / "<b>notes.txt").write_text("not a picture")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("zipped.png", picture_bytes((31, 17)))

    sign_in(page, site.url)
    page.get_by_role("link", name="Pictures", exact=True).first.click()
    page.get_by_label("Name").fill("Library test")
    page.get_by_role("button", name="Create the set").click()
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.locator("#upload-report")).to_contain_text("3 added, 1 refused.shelf/<b>notes.txt is not a picture")
    page.get_by_label("Choose files").set_input_files(tmp_path / "more.zip")
    expect(page.locator("#upload-report")).to_have_text("1 added.")
    dropped = page.evaluate_handle(
        "b => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(b)], 'drop.png')); return d }",
        list(picture_bytes((31, 17))),
    )
    for event in ("dragover", "drop"):
        page.dispatch_event("#upload", event, {"dataTransfer": dropped})
    expect(page.locator("#gallery li")).to_have_count(5)

    page.locator("[name=picture]").nth(0).click()
    page.locator("[name=picture]").nth(2).click(modifiers=["Shift"])
    page.get_by_label("Class", exact=True).fill("jug")
    page.get_by_label("Culture", exact=True).fill("Minoan")
    page.get_by_role("button", name="Label", exact=True).click()
    expect(page.locator(".labels")).to_have_text(["jug · Minoan"] * 3 + ["object · no culture"] * 2)


def test_select_all_means_all_that_pass_the_filter(admin_client, make_picture):
    vases = PictureSet.objects.create(name="Vases")
    greek, blank, outside = make_picture(into=vases, culture="Greek"), make_picture(into=vases), make_picture()

    admin_client.post(f"/pictures/sets/{vases.pk}/selection/?culture=-", {"everything": "1", "culture": " greek "})
    assert dict(Picture.objects.values_list("pk", "culture")) == {greek.pk: "Greek", blank.pk: "Greek", outside.pk: ""}

    admin_client.post(f"/pictures/sets/{vases.pk}/selection/", {"picture": [blank.pk, outside.pk], "action": "delete"})
    assert set(Picture.objects.all()) == {greek, outside}


def test_researchers_look_and_strangers_do_not(researcher_client, client, make_picture):
    vases = PictureSet.objects.create(name="Vases")
    picture = make_picture(into=vases)
    for url in ("/pictures/", vases.get_absolute_url(), picture.get_absolute_url()):
        assert researcher_client.get(url).status_code == 200
        assert researcher_client.post(url, {"name": "Mine", "kind": "object"}).status_code == 403
    assert researcher_client.get(picture.view_url)["Content-Type"] == "image/jpeg"
    assert client.get(picture.view_url).status_code == 302
