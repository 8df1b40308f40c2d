from analysis.classifiers.question import Question, Settings
from analysis.gaps.actions import create_report
from analysis.gaps.models import GapReport, Source
from survey.models import Origin, Study


def add_demo_report(study: Study) -> GapReport:
    """Queues a report on the paper's study: do the two age bands' other answers tell alike who likes one picture?"""
    assert study.current, "The demo's study is published before its report is added."
    ratings = study.current.layout.select("rating", question="like")
    liking = next((column for column in ratings if column.stimuli[0].group == "O2E"), ratings[0])
    young, old = (stratum.label for stratum in study.current.definition.strata)
    question = Question("(stratum)", (young, old), target=liking.key, yes=("4", "5"))
    return create_report(Source(study=study, origin=Origin.SIMULATED), question, Settings(), owner=study.owner)
