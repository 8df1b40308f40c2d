import pytest

from lab.errors import InputError
from lab.pictures.manifest import apply_manifest, read_manifest
from lab.pictures.models import Picture, PictureSet


@pytest.fixture
def apply(make_picture):
    stimuli = PictureSet.objects.create(name="Stimuli")
    for name in ("real/krater.jpg", "made/krater.jpg", "ming.png", "room.jpg", "room-pasted.jpg"):
        make_picture(name=name, into=stimuli)
    return lambda text, encoding="utf-8": apply_manifest(stimuli, read_manifest(text.encode(encoding), name="m.csv"))


def labels(name, *fields):
    return Picture.objects.values_list(*fields).get(name=name)


def test_a_manifest_labels_and_links_stimuli_made_elsewhere(apply):
    report = apply(
        "File;Class;Culture;Made from;Kind;Method;Author;Shelf\n"
        "made/krater.jpg;;Chinese;real/krater.jpg;;;;1\n"
        "C:\\stimuli\\real\\krater.jpg;vase;Greek;;;;Musée;2\n"
        "MING;Vase;Chinese;;;;;3\n"
        "room.jpg;;;;room;;;4\n"
        "room-pasted.jpg;;Chinese;room.jpg;;PCult;;5\n"
        "gone.jpg;vase;Greek;;;;;6\n",
        "utf-16",
    )
    assert (report.labelled, report.linked, report.unmatched, report.unused_columns) == (5, 2, ["gone.jpg"], ["Shelf"])
    made = labels("made/krater.jpg", "object_class", "culture", "made_from__name", "method", "author")
    assert made == ("vase", "Chinese", "real/krater.jpg", "translated", "Musée")
    assert labels("ming.png", "object_class") == ("vase",)
    assert labels("room-pasted.jpg", "kind", "method") == ("scene", "pasted")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("krater.jpg,Greek,,", "fits 2 pictures"),
        ("room.jpg,Greek,nowhere.jpg,", "is not in the library"),
        ("room.jpg,Greek,room-pasted.jpg,\nroom-pasted.jpg,Greek,room.jpg,", "its own source"),
        ("ming.png,Greek,,", "has other labels in row 2"),
        ("room.jpg,Greek,,javascript:alert(1)", "is not a web address"),
    ],
)
def test_a_wrong_row_is_named_and_nothing_changes(apply, rows, message):
    with pytest.raises(InputError, match=f"(?i)row [34].*{message}"):
        apply(f"file,culture,made_from,url\nming.png,Chinese,,\n{rows}\n")
    assert not Picture.objects.exclude(culture="").exists()
