"""The demo's controller, fitted to the invented countries that its participants come from."""

from analysis.distances.controllers import add_version
from analysis.distances.models import Controller, Version
from analysis.distances.uploads import store_scores
from analysis.fuzzy.fitting import rising_rules
from analysis.fuzzy.scores import Scores
from lab.members.models import Member
from survey.demo import FICTIONAL_COUNTRIES


def create_demo_controller(owner: Member) -> Version:
    scores = Scores(list(FICTIONAL_COUNTRIES), {"individualism": [float(n) for n in FICTIONAL_COUNTRIES.values()]})
    return add_version(
        Controller(name="The demo's controller", owner=owner),
        rules=rising_rules(scores, "individualism"),
        table=store_scores(scores, "Fictional countries", by=owner, fictional=True),
        note="The paper's rules, on countries and scores invented for the demo.",
        by=owner,
    )
