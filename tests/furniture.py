"""A site with one of everything, made by the product's own actions, with the same words in every text field."""

import csv
import io
import zlib
from itertools import count

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import RequestFactory
from PIL import Image

from analysis.classifiers.question import Question, Settings
from analysis.distances.uploads import upload_measurements, upload_scores
from analysis.gaps.actions import add_upload, create_report
from analysis.gaps.models import Source
from analysis.results.links import create_link
from brushstroke.guide.models import Journey
from culturize.collectors.collecting import start_collection
from culturize.engine.settings import Settings as TrainingSettings
from culturize.scenes.batches import start_batch
from culturize.scenes.models import Piece, Rule
from culturize.translators.models import Candidate, Translator
from culturize.translators.training import start_training
from lab.jobs.actions import cancel_job
from lab.jobs.models import Job
from lab.jobs.run import Run
from lab.jobs.slices import claim, run_slice
from lab.members.models import Member
from lab.members.tokens import create_token
from lab.pictures.library import add_picture, create_set
from lab.pictures.renditions import store_once
from robotadmin.credentials import identify
from robotadmin.log import record
from robotadmin.models import Event, Person, Sequence
from robotadmin.robots import configure_robot, direct_robot, register_robot
from robotadmin.sequences import add_step, set_variant
from robotadmin.state import state_of
from survey.definition import Definition
from survey.exchange.imports import import_file, upload_file
from survey.models import Origin, Share
from survey.paper import paper_study
from survey.responses import set_excluded, store_respondents
from survey.simulation import Effects, simulate
from survey.studies import create_study, publish
from tests.analysis.classifiers.samples import dishes
from tests.survey.studies import asking, choice

SCORES = {"PE": 10, "GH": 18, "TH": 25, "MX": 32, "JP": 45, "PL": 62, "DE": 70, "CA": 78, "AU": 88}
CODES = list(SCORES)
WORDED = ("label", "name", "statement", "object_class", "en")


def furnish(owner, words, *, people=12):
    """Returns the addresses that hold a token. Only the classifier report is run: other jobs are left cancelled."""
    sets = _library(words)
    study = _study(owner, words, sets, people)
    addresses = [f"/s/{study.slug}", *_results_link(owner, words, study)]
    _imports(owner, words)
    _reports(owner, words)
    translator = _generation(owner, words, sets)
    Journey.objects.create(
        **dict.fromkeys(["object_class", "own_culture", "other_culture"], words),
        owner=owner,
        own_set=sets[0],
        other_set=sets[1],
        translator=translator,
        study=study,
    )
    _robot(owner, words, sets[0].pictures.first())
    create_token(owner, words)
    for job in Job.objects.active():
        cancel_job(job)
    return addresses


def _file(name, rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return SimpleUploadedFile(f"{name}.csv", text.getvalue().encode())


def _library(words):
    shades = count(zlib.crc32(words.encode()), 0x2B1D0F)
    credits = dict.fromkeys(["title", "author", "licence", "further_credits", "object_class"], words)
    sets = [create_set(words, words), create_set(words, words)]

    def add(into, **labels):
        image = Image.new("RGB", (48, 48), next(shades) % 2**24)
        return add_picture(image, name=f"{words}.png", into=into, **credits | labels)

    for own, (source, target) in zip(sets, ("AB", "BA"), strict=True):
        for _ in range(4):
            original = add(own, culture=f"{source} {words}")
            add(own, made_from=original, culture=f"{target} {words}")
    for _ in range(2):
        room = add(sets[0], kind="scene")
        for method in ("translated", "pasted"):
            add(sets[0], made_from=room, method=method)
    return sets


def _worded(node, words):
    if isinstance(node, dict):
        return {k: f"{v} {words}"[:300] if k in WORDED and v and isinstance(v, str) else _worded(v, words)
                for k, v in node.items()}  # fmt: skip
    return [_worded(each, words) for each in node] if isinstance(node, list) else node


def _study(owner, words, sets, people):
    document = paper_study(sets, own_cultures=[f"A {words}"], rated_per_group=2).definition.dump()
    document["sections"] += [asking("free_text", "comment"), asking("country", "home"), asking("distance", "robot")]
    document["sections"] += [choice("pet")]
    study = create_study(owner=owner, name=words, definition=Definition.parse(_worded(document, words)))
    version = publish(study, by=owner)
    effects = Effects(
        answer=lambda column, _, random: {"text": words, "country": random.choice(CODES)}.get(column.kind)
    )
    simulated = simulate(version.layout, people, effects=effects, drop_outs=2)
    ids = store_respondents(version, simulated, origin=Origin.SIMULATED)
    set_excluded(study, ids[:1], excluded=True, by=owner, reason=words)
    colleague = Member.objects.create(username=f"colleague-{study.pk}")
    Share.objects.create(study=study, member=colleague, role=Share.Role.VIEW)
    return study


def _results_link(owner, words, study):
    request = RequestFactory().get("/", headers={"Host": "localhost"})
    _, address = create_link(study, by=owner, origin=Origin.SIMULATED, label=words, request=request)
    return [address.removeprefix("http://localhost")]


def _imports(owner, words):
    rows = [["Timestamp", f"Rate {words}", f"Say {words}"]]
    rows += [[f"2021/06/{day} 15:49:59", day % 5 + 1, f"{words} {day % 2}"] for day in range(13, 23)]
    upload_file(_file(words, rows), owner=owner, study_name=words)
    import_file(_file(words, rows), owner=owner, study_name=words)


def _reports(owner, words):
    scores = [[code, score, 100 - score] for code, score in SCORES.items()]
    upload_scores(_file(words, [["country", "idv", words], *scores, [words, 50, 50]]), by=owner)
    upload_measurements(_file(words, [["country", words], *([code, 60 + n / 2] for code, n, _ in scores)]), by=owner)

    lands = (f"north {words}", f"south {words}")
    rows = [["land", f"heat {words}", "price", "colour", "liked"], *(list(row.values()) for row in dishes(lands=lands))]
    source = Source(upload=add_upload(_file(words, rows), owner=owner))
    job = create_report(source, Question("land", lands, target="liked"), Settings(trees=10), owner=owner).job
    while claimed := claim(job.pk):
        run_slice(Run(claimed))


def _generation(owner, words, sets):
    start_collection(owner=owner, object_class=words, culture=words, count=5, sources=["met"], contact=words)
    translator = start_training(owner=owner, set_a=sets[0], set_b=sets[1], settings=TrainingSettings(), name=words)
    starter = Translator.objects.get(origin="starter")
    source = sets[0].pictures.first()
    candidate = Candidate.objects.create(
        translator=starter, source=source, reverse=False, stem=f"candidates/{source.sha256}", credit=words
    )
    for name in candidate.files.values():
        Image.new("RGB", (48, 48)).save(buffer := io.BytesIO(), "png" if name.endswith("png") else "jpeg")
        store_once(name, buffer.getvalue())

    room = sets[0].pictures.filter(kind="scene").first()
    batch = start_batch(owner=owner, pictures=[room], rules=[Rule(object_class=words, translator=starter)], name=words)
    translated, pasted = room.derived.all()
    batch.rooms.update(searched=True, drawn_revision=1, translated=translated, pasted=pasted, note=words)
    Piece.objects.create(room=batch.rooms.get(), object_class=words, box=[4, 4, 30, 30], path="M4 4H30V30H4Z")
    return translator


def _robot(owner, words, picture):
    sequence = Sequence.objects.create(name=words)
    set_variant(add_step(sequence, caption=words, picture=picture), words, picture)
    person = Person.objects.create(name=words, culture=words, country=words)
    robot, key = register_robot(words, by=owner)
    configure_robot(robot, name=words, may_move=False, people=[person], by=owner)
    direct_robot(robot, person_id=person.pk, sequence_id=sequence.pk)
    caller = identify(key)
    record(caller, state_of(caller.robot), Event.Kind.SHOWED, words)
