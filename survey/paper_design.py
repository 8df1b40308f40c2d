"""The groups and hypotheses of the paper's study. No Django here.

E is the participants' own culture and O any other. E2O and O2E are generated from them. GCult is a room whose objects
were translated, and PCult the same room with objects pasted in.
"""

from collections.abc import Sequence, Set

from survey.definition import Contrast, Correlates, Hypothesis, RatedHigher, Score, WinsPairs

GROUPS = {"E": "E", "O": "O", "E2O": "E→O", "O2E": "O→E"}
SCENE_GROUPS = ("GCult", "PCult")
MEANINGS = {
    "E": "objects of the participants' own culture",
    "O": "objects of another culture",
    "E2O": "own-culture objects, culturized to look like the other's",
    "O2E": "other-culture objects, culturized to look like the participants' own",
    "GCult": "rooms whose objects were culturized in place",
    "PCult": "the same rooms with objects pasted in",
}
CLASSES = ("vase", "sofa", "pillow", "lamp")
PAPER_N = 392


def paper_hypotheses(
    adjective: str, rated: Set[str | None], paired: Set[str | None], has_rooms: bool
) -> list[Hypothesis]:
    """Each takes as its primary contrast the first that these pictures allow: the one about culturized objects."""

    def own_culture_leads(question: str) -> list[Contrast]:
        ratings: list[Contrast] = [
            RatedHigher(section="ratings", question=question, group=group, than=than)
            for group, than in (("O2E", "O"), ("E", "O"), ("E", "E2O"))
            if {group, than} <= rated
        ]
        return ratings + [
            WinsPairs(section="pairs", question=question, group=group, against=against)
            for group, against in (("O2E", "O"), ("E", "E2O"))
            if {group, against} & paired
        ]

    def liking(group: str, minus: str) -> Score:
        return Score(section="ratings", question="like", group=group, minus=minus if rated >= set(GROUPS) else None)

    candidates: dict[str, tuple[str, Sequence[Contrast]]] = {
        "H1": (
            f"Objects are recognised as {adjective}, whether original or culturized.",
            own_culture_leads("european"),
        ),
        "H2": (f"{adjective} objects are preferred, whether original or culturized.", own_culture_leads("like")),
        "H3": (
            f"People who like {adjective} objects also like objects culturized to look {adjective}.",
            [Correlates(x=liking("E", "O"), y=liking("O2E", "E2O"))] if {"E", "O2E"} <= rated else [],
        ),
        "H4": (
            "Rooms look more realistic with culturized objects than with objects pasted in.",
            [WinsPairs(section="scenes", question="realistic", group="GCult", against="PCult")] if has_rooms else [],
        ),
    }
    return [
        Hypothesis(key=key, statement=statement, primary=contrasts[0], secondary=list(contrasts[1:]))
        for key, (statement, contrasts) in candidates.items()
        if contrasts
    ]
