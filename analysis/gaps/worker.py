"""The job: it trains one model after another, and stores a fuller report after each."""

import hashlib
import io
import json
from contextlib import closing
from dataclasses import asdict, replace

import numpy as np
from django.utils import timezone

from analysis.classifiers.dataset import choose_rows, prepare_dataset
from analysis.classifiers.experiment import ORDER, Experiment
from analysis.classifiers.features import Floats
from analysis.classifiers.plan import Plan, make_plan
from analysis.classifiers.question import Question, Settings
from analysis.classifiers.report import Report
from analysis.classifiers.training import Fit
from analysis.gaps.models import GapReport
from analysis.gaps.sources import Contents, read_source
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.embedder import ensure_embeddings

CHECKPOINT_FORMAT = 1


class SliceOver(Exception):
    pass


def fill_report(run: Run) -> Again | None:
    if not (report := GapReport.objects.filter(pk=run.params["report"], job=run.job).first()):
        return None
    question, settings = Question.pick(report.question), Settings.pick(report.settings)
    run.progress(0, 1, "Reading the data")
    contents = read_source(report.source)
    # A study may have grown since the last slice. The people who came meanwhile wait for the next run.
    table = contents.table.take(slice(run.checkpoint.get("rows")))
    try:
        embeddings = _embed(run, replace(contents, table=table), question) if contents.pictures else None
    except SliceOver:
        return AGAIN
    experiment = Experiment(make_plan(prepare_dataset(table, question, embeddings=embeddings), settings))
    checkpoint = {"rows": len(table), "fingerprint": _fingerprint(experiment.plan)}
    if run.checkpoint == checkpoint:
        experiment.fits = {step: fit for step in ORDER if (fit := _load_fit(run, _file_name(step)))}
    else:
        _drop_fits(run)
    began, done_before = run.seconds_worked, experiment.share_done()

    def tick() -> None:
        done, now = experiment.share_done(), run.seconds_worked
        left = (landed - began) * (1 - done) / (done - done_before) - (now - landed) if done > done_before else None
        run.progress(done, 1, experiment.next_step(), seconds_left=left and max(left, 1))

    landed = began
    with closing(experiment.run(tick=tick)) as results:
        for result in results:
            landed = run.seconds_worked
            if result.complete:
                _drop_fits(run)
                with run.finish():
                    _store(report, result, contents)
                break
            step, fit = [*experiment.fits.items()][-1]
            run.save_file(_file_name(step), _dump_fit(fit))
            with run.commit(checkpoint):
                if not (report.result and report.result["complete"]):  # a finished report stays up until the next is
                    _store(report, result, contents)
            if run.should_pause():
                return AGAIN
    return None


def _embed(run: Run, contents: Contents, question: Question) -> Floats:
    """Only the pictures that the question uses. Embeddings are stored as they come, so a later slice goes on."""
    rows, _, _, target = choose_rows(contents.table, question)
    rows, first = rows[target.known], None

    def report_progress(done: int, total: int) -> None:
        nonlocal first
        first = done if first is None else first
        if done > first and run.should_pause():
            raise SliceOver
        run.progress(done, total, f"Looking at picture {done + 1:,} of {total:,}")

    vectors = ensure_embeddings([contents.pictures[row] for row in rows], report_progress)
    embeddings = np.full((len(contents.table), vectors.shape[1]), np.nan, np.float32)
    embeddings[rows] = vectors
    return embeddings


def _store(report: GapReport, result: Report, contents: Contents) -> None:
    if report.study_id:
        result = replace(result, mistakes=[])  # they point to single people
    GapReport.objects.filter(pk=report.pk).update(
        result=asdict(result),
        headline=result.verdict.headline if result.verdict else "",
        pictures=[contents.pictures[mistake.row].pk for mistake in result.mistakes] if contents.pictures else [],
        updated_at=timezone.now(),
    )


def _fingerprint(plan: Plan) -> str:
    """Saved fits are taken up again only for the very rows that they were made from: labels can be edited."""
    dataset, digest = plan.dataset, hashlib.sha256(bytes([CHECKPOINT_FORMAT]))
    flags, split = dataset.features.flags, (*plan.split.train, *plan.split.test)
    for array in (dataset.features.numbers, flags.indices, flags.indptr, dataset.target, dataset.groups, *split):
        digest.update(np.ascontiguousarray(array).tobytes())
    return digest.hexdigest()


def _file_name(step: tuple[str, str]) -> str:
    return f"{'-'.join(step)}.npz"


def _drop_fits(run: Run) -> None:
    for step in ORDER:
        run.drop_file(_file_name(step))


def _dump_fit(fit: Fit) -> bytes:
    tuning = json.dumps({"chosen": fit.chosen, "tuning_auc": fit.tuning_auc})
    np.savez(file := io.BytesIO(), scores=fit.scores, said=fit.said, importances=fit.importances, tuning=tuning)
    return file.getvalue()


def _load_fit(run: Run, name: str) -> Fit | None:
    if not (file := run.open_file(name)):
        return None
    with file, np.load(file) as saved:
        tuning = json.loads(str(saved["tuning"]))
        return Fit(scores=saved["scores"], said=saved["said"], importances=saved["importances"], **tuning)
