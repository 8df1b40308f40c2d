import json
from datetime import timedelta
from io import StringIO

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from lab.errors import InputError
from survey.exchange import imports
from survey.exchange.housekeeping import undo_import
from survey.exchange.jobs import tidy_imports
from survey.exchange.mapping.assignments import Mapping
from survey.exchange.models import Import
from survey.models import Answer, Origin, Participation, Study
from survey.reading import read_records
from survey.studies import create_study
from tests.survey.exchange.files import as_csv, bring, corrected, paper_form, preview, stored
from tests.survey.studies import cast, choice, define, pairs, published, rating

pytestmark = pytest.mark.django_db


def small_form(people):
    return paper_form(people, ratings=2, pairs=2, scenes=0)


def test_the_simulated_file_gives_the_means_that_r_found(researcher, shared_data):
    folder = shared_data / "responses" / "simulated"
    study = bring(researcher, (folder / "simulated_392.csv").read_bytes()).study
    expected = json.loads((folder / "expected_392.json").read_text())
    records = read_records(study.current, Origin.IMPORTED)
    assert (len(records), len(stored(study))) == (392, 423)
    liked = [c for c in records.layout.select("rating", question="like") if c.stimuli[0].group == "O2E"]
    mean = expected["ratings"]["like"]["all"]["all"]["descriptives"]["O2E"]["mean"]
    assert records.code_matrix(liked).mean() == pytest.approx(mean)
    scenes = records.layout.select("pair", question="realistic")
    won = [records.column(c.key) == [s.group for s in c.stimuli].index("GCult") for c in scenes]
    assert np.mean(won) == pytest.approx(expected["scenes"]["realistic"]["all"]["GCult"]["mean"])
    assert not np.isnan(records.column(records.layout.side_of(scenes[0]).key)).any()


def test_nothing_personal_outlives_the_import(researcher):
    upload, found = imports.upload_file(ContentFile(as_csv(small_form(5)), "a.csv"), owner=researcher)
    file = upload.file
    imports.commit_import(upload, found)
    assert not default_storage.exists(file)
    kept = [list(model.objects.values()) for model in (Import, Study, Participation, Answer)]
    assert "example.org" not in repr(kept)


def test_ids_that_may_be_names_or_addresses_are_kept_only_as_hashes(researcher):
    study = bring(researcher, [["participant", "q"], ["ada@example.org", 2], ["Ada Lovelace", 3]]).study
    assert "ada" not in " ".join(person.source_key.partition(":")[2].lower()[:4] for person in stored(study))
    assert bring(researcher, [["participant", "q"], ["Ada@example.org", 2]], study=study).added == 0


def test_a_grown_file_adds_only_its_new_people_even_after_a_spreadsheet_saved_it(researcher):
    study = bring(researcher, small_form(10)).study
    rows = small_form(15)
    rows.append(rows[-1])  # Two people can give the same answers in the same minute.
    for number, row in enumerate(rows[1:]):
        row[0] = f"18/09/2021 13:{min(number, 14):02}"
    assert bring(researcher, as_csv(rows, delimiter=";"), study=study).added == 6
    assert bring(researcher, rows, study=study).added == 0
    assert len(stored(study)) == 16


def test_a_grown_file_may_bring_new_options_and_questions(researcher):
    study = bring(researcher, small_form(10)).study
    before = [person.values for person in stored(study)]
    rows = [[*row, ""] for row in small_form(11)]
    rows[0][-1], rows[-1][-1], rows[-1][2] = "Favourite colour", "Blue", "70+"
    assert bring(researcher, rows, study=study).added == 1
    study.refresh_from_db()
    *earlier, last = stored(study)
    assert [person.values for person in earlier] == before
    assert (last.values["Age"], last.values["favourite_colour"]) == ("70", "Blue")
    records = read_records(study.current, Origin.IMPORTED)
    ages = records.layout.column["Age"].values
    assert [ages[code] for code in records.column("Age")] == [person.values["Age"] for person in stored(study)]


def test_a_partial_response_that_was_finished_later_replaces_itself_until_undone(researcher):
    header = ["id", "finished", "first", "second"]
    study = bring(researcher, [header, ["a", 1, 2, 5], ["b", 0, 1, ""]]).study
    later = bring(researcher, [header, ["a", 1, 2, 5], ["b", 1, 1, 4]], study=study)
    assert [(p.complete, p.excluded) for p in stored(study)] == [(True, False), (False, True), (True, False)]
    undo_import(later, by=researcher)
    assert [(p.complete, p.excluded) for p in stored(study)] == [(True, False), (False, False)]


def test_a_known_id_with_other_answers_is_refused_unless_it_is_another_person(researcher):
    study = bring(researcher, [["id", "q"], [1, 2], [2, 5]]).study
    rows = [["id", "q"], [1, 3]]
    with pytest.raises(InputError, match=r"row 2, .*was imported before, with other answers"):
        bring(researcher, rows, study=study)
    mapping = preview(rows, researcher, study=study).mapping.model_copy(update={"other_people": True})
    assert bring(researcher, rows, study=study, earlier=mapping).added == 1


def test_one_bad_cell_imports_nobody(researcher):
    rows = small_form(20)
    rows[-1][4] = "about 3"
    with pytest.raises(InputError, match=r"row 21, column 5 .* Nothing was imported"):
        bring(researcher, rows)
    assert not Study.objects.exists()
    assert not Import.objects.exists()


@pytest.fixture
def failing_half_way(monkeypatch):
    store = imports.store_respondents

    def store_once(version, *arguments, **options):
        if version.participations.filter(batch=options["batch"]).exists():
            raise OSError("No space left on device")
        return store(version, *arguments, **options)

    monkeypatch.setattr(imports, "ANSWERS_AT_ONCE", 50)
    monkeypatch.setattr(imports, "store_respondents", store_once)


def test_an_import_that_fails_half_way_is_taken_back(researcher, failing_half_way):
    upload, _ = imports.upload_file(ContentFile(as_csv(small_form(20)), "a.csv"), owner=researcher)
    with pytest.raises(OSError, match="No space"):
        imports.commit_import(upload)
    assert (Study.objects.count(), Participation.objects.count(), upload.state) == (0, 0, "preview")


def test_an_import_cut_off_by_a_crash_is_taken_back_and_an_old_preview_is_deleted(
    researcher, failing_half_way, monkeypatch
):
    monkeypatch.setattr(imports, "roll_back", lambda upload: None)
    upload, _ = imports.upload_file(ContentFile(as_csv(small_form(20)), "a.csv"), owner=researcher)
    with pytest.raises(OSError, match="No space"):
        imports.commit_import(upload)
    tidy_imports()
    assert Participation.objects.exists()
    Import.objects.update(updated_at=timezone.now() - timedelta(minutes=10))
    tidy_imports()
    assert (Participation.objects.count(), Import.objects.get().state) == (0, "preview")
    Import.objects.update(updated_at=timezone.now() - timedelta(days=2))
    tidy_imports()
    assert not Import.objects.exists()
    assert not default_storage.exists(upload.file)


def test_a_second_press_imports_nothing_more(researcher):
    upload = bring(researcher, small_form(3))
    with pytest.raises(InputError, match="imported already"):
        imports.commit_import(upload)
    assert Participation.objects.count() == 3


def test_undo_removes_the_study_that_it_made_and_keeps_the_mapping_for_reuse(researcher):
    rows = small_form(6)
    mapping = corrected(preview(rows).mapping, {4: {"group": "Greek"}, 6: {"group": "Chinese"}, 3: {"use": "skip"}})
    upload = bring(researcher, rows, earlier=mapping)
    undo_import(upload, by=researcher)
    assert not Study.objects.exists()
    moved = [[row[0], row[3], row[2], *row[4:]] for row in rows]
    definition = bring(researcher, moved, earlier=Mapping.parse(upload.mapping)).study.current.definition
    assert [stimulus.group for stimulus in definition.stimuli[:2]] == ["Greek", "Chinese"]
    assert [section.key for section in definition.sections] == ["Age", "ratings", "pairs"]


def test_pictures_named_in_titles_are_linked_to_the_library(researcher, make_picture):
    greek = make_picture(name="krater 1.png", object_class="vase", culture="Greek")
    made = make_picture(name="krater 1 ming.png", made_from=greek, culture="Chinese")
    rows = [["id", "Like it? [Krater 1]", "Like it? [krater_1_ming.png]"], [1, 2, 5]]
    version = bring(researcher, rows).study.current
    assert list(version.pictures().values()) == [greek, made]
    assert [group.label for group in version.definition.groups] == ["Greek", "Greek to Chinese"]


@pytest.fixture
def live(researcher, make_picture):
    return published(
        researcher, choice("pet", "cat", "dog"), rating(["o0", "g0"]), pairs(["g0"]), **cast(1, make_picture)
    )


FORM = [
    ["id", "Your pet?", "Do you like it?", "Do you like it?", "Which do you like more?", "Shoe size"],
    [1, "Dog", "A lot", "2", "Right", 44],
    [2, "cat", "3", "1", "Left", 38],
    *([number, "cat", "3", "4", "Left", 40] for number in range(3, 7)),
]


def test_columns_matched_to_a_study_by_order_wait_to_be_checked(researcher, live):
    found = preview(FORM, researcher, study=live)
    assert [(c.target, c.check) for c in found.mapping.columns[1:]] == [
        ("pet", False), ("rate.o0.like", True), ("rate.g0.like", True), ("choose.g0.like", True), ("", False),
    ]  # fmt: skip
    with pytest.raises(InputError, match="only by their order"):
        bring(researcher, FORM, study=live)
    bring(researcher, FORM, study=live, earlier=found.mapping)
    assert stored(live)[0].values == {"pet": "dog", "rate.o0.like": 5, "rate.g0.like": 2, "choose.g0.like": "g0"}
    assert live.versions.count() == 1


def test_groups_typed_for_columns_decide_their_pictures(researcher, live):
    groups = {2: {"group": "generated"}, 3: {"group": "original"}, 4: {"group": "generated", "other_group": "original"}}
    mapping = corrected(
        preview(FORM, researcher, study=live).mapping, {n: g | {"target": ""} for n, g in groups.items()}
    )
    bring(researcher, FORM, study=live, earlier=mapping)
    assert stored(live)[0].values == {"pet": "dog", "rate.g0.like": 5, "rate.o0.like": 2, "choose.g0.like": "o0"}


def test_a_live_study_never_grows_to_fit_a_file(researcher, live):
    (problem,) = preview([["id", "pet"], [1, "cat"], [2, "fish"]], researcher, study=live).problems
    assert 'row 3, column 2 ("pet"): "fish" is not one of the answers (Cat, Dog)' in problem.message


def test_a_draft_is_frozen_and_closed_by_its_first_import(researcher):
    study = create_study(owner=researcher, name="Draft", definition=define(choice("pet", "cat", "dog")))
    undo_import(bring(researcher, [["id", "pet"], [1, "cat"]], study=study), by=researcher)
    study.refresh_from_db()
    assert (study.state, stored(study)) == ("closed", [])


def command(*arguments):
    output = StringIO()
    call_command("import_responses", *map(str, arguments), stdout=output, stderr=StringIO())
    return output.getvalue()


def test_the_command_previews_imports_and_imports_again(tmp_path, admin):
    path, saved = tmp_path / "form.csv", tmp_path / "mapping.json"
    path.write_bytes(as_csv(small_form(4)))
    report = json.loads(command(path, "--dry-run", "--json", "--save-mapping", saved))
    assert (report["source"], report["respondents"], len(report["columns"])) == ("google_forms", 4, 12)
    assert not Study.objects.exists()
    saved.write_text(saved.read_text().replace("Picture 1", "Krater"))
    assert '"Email Address": Leave out. Personal data' in command(path, "--study", "Vases", "--mapping", saved)
    path.write_bytes(as_csv(small_form(7)))
    assert json.loads(command(path, "--study", "vases", "--json"))["added"] == 3
    assert Study.objects.get(name="Vases", owner=admin).current.definition.stimuli[0].name == "Krater"
    with pytest.raises(CommandError, match="no study number 999"):
        command(path, "--study", "999")


def test_what_the_command_imports_before_anyone_has_joined_goes_to_the_first_admin(tmp_path, make_member):
    (tmp_path / "form.csv").write_bytes(as_csv(small_form(2)))
    command(tmp_path / "form.csv")
    first = make_member("first", is_admin=True)
    assert Study.objects.get().owner == Import.objects.get().owner == first


def test_a_form_in_another_of_the_studys_languages_is_matched_by_its_words(researcher):
    bands = [("young", "Under 20", "Meno di 20"), ("old", "20 or over", "20 o più")]
    options = [{"key": key, "label": {"en": english, "it": italian}} for key, english, italian in bands]
    age = {"type": "choice", "key": "age", "prompt": {"en": "Your age?", "it": "Quanti anni hai?"}, "options": options}
    study = published(researcher, age, languages=["en", "it"])
    bring(researcher, [["id", "Quanti anni hai?"], [1, "20 o più"], [2, "Meno di 20"]], study=study)
    assert [person.values["age"] for person in stored(study)] == ["old", "young"]
    assert preview([["id", "age"], [3, "<20"]], researcher, study=study).problems  # Both bands have a 20 in them.


def test_age_bands_in_other_words_are_matched_by_their_numbers(researcher):
    bands = {"young": "Under 20", "middle": "20–69", "old": "70 or over"}
    options = [{"key": key, "label": {"en": label}} for key, label in bands.items()]
    study = published(researcher, {"type": "choice", "key": "age", "prompt": {"en": "Age?"}, "options": options})
    bring(researcher, [["id", "age"], [1, "70+"], [2, "<20"], [3, "20-69"]], study=study)
    assert [person.values["age"] for person in stored(study)] == ["old", "young", "middle"]
