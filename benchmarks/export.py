"""export.4000: the CSV of 4,000 people who answered the paper's study, over HTTP, against oTree's.

oTree's file has only the 74 answers. Ours also has every side, order and time, so it is twice as wide.
"""

import csv
import io
import json
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import httpx

from benchmarks.otree_peer import otree_server
from benchmarks.screens import make_study
from benchmarks.timing import Comparison, interleave
from tests.sites import ROOT, Site

PEOPLE = 4000


def fill_study(copies: int = 1) -> None:
    """Runs in the site's own shell. Its last line has a token, and the code of every value of the 74 answers."""
    from lab.members.tokens import create_token
    from survey.models import Origin, Study
    from survey.responses import store_respondents
    from survey.simulation import simulate

    make_study()
    study = Study.objects.select_related("current").get()
    assert study.current is not None
    people = simulate(study.current.layout, PEOPLE)
    for _ in range(copies):
        store_respondents(study.current, people, origin=Origin.SIMULATED)
    answers = [column for column in study.current.layout.columns if column.is_answer]
    codes = {column.key: {str(value): code for value, code in column.codes.items()} for column in answers}
    print(json.dumps([create_token(study.owner, "benchmark"), study.pk, codes]))


def _rows(content: bytes) -> csv.DictReader:
    return csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))


def export() -> Comparison:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(Site(folder / "ours", "--no-workers", PYTHONPATH=str(ROOT)))
        printed = site.python("from benchmarks.export import fill_study; fill_study()")
        token, study, codes = json.loads(printed.splitlines()[-1])
        port = stack.enter_context(otree_server(folder / "otree", Path(__file__).with_name("otree_export")))
        client = stack.enter_context(httpx.Client(timeout=600, trust_env=False))

        def ours() -> bytes:
            address = f"{site.url}/api/v1/studies/{study}/exports/wide.csv"
            return client.get(address, headers={"Authorization": f"Bearer {token}"}).raise_for_status().content

        def otree() -> bytes:
            return client.get(f"http://127.0.0.1:{port}/api/export_app?app=paper").raise_for_status().content

        def our_answers(content: bytes) -> list[list[int]]:
            return [[known[row[key]] for key, known in codes.items()] for row in _rows(content)]

        def same(mine: bytes, theirs: bytes) -> bool:
            answers = [[int(row[f"player.answer{n}"]) for n in range(len(codes))] for row in _rows(theirs)]
            return len(answers) == PEOPLE and answers == our_answers(mine)

        session = {"session_config_name": "paper", "num_participants": PEOPLE}
        client.post(f"http://127.0.0.1:{port}/api/sessions", json=session).raise_for_status()
        fields = ", ".join(f"answer{n} = ?" for n in range(len(codes)))
        with closing(sqlite3.connect(folder / "otree" / "db.sqlite3", timeout=60)) as database, database:
            rows = [[*answers, pk] for pk, answers in enumerate(our_answers(ours()), 1)]
            database.executemany(f"UPDATE paper_player SET {fields} WHERE id = ?", rows)
        result = interleave("export.4000", ours, otree, same=same, rounds=7)
        widths = [len(next(_rows(side()))) for side in (ours, otree)]
        return replace(result, notes={"columns": widths[0], "baseline_columns": widths[1]})


BENCHMARKS = {"export.4000": export}
