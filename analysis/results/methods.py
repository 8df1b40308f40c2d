"""The methods paragraph, written from the design and from what happened to the people who began."""

from collections import Counter

from django.db.models import Count

from analysis.results.collected import Collected
from analysis.results.display.apa import count, listed
from analysis.results.display.blocks import Sentence
from analysis.stats.inquiry import Inquiry
from survey.definition import Exclusions, PairSection, RatingSection
from survey.layout import Layout
from survey.models import Origin, Participation

WHO = {
    Origin.REAL: "{} began the study online",
    Origin.PILOT: "{} began the pilot",
    Origin.SIMULATED: "The answers are simulated, and no person gave them. {} were simulated",
    Origin.IMPORTED: "The answers of {} were collected with another tool and imported",
}


def _rules(rules: Exclusions) -> list[str]:
    described = {
        "speeding": f"a median of under {rules.speeding_ms / 1000:g} s a screen",
        "straight_lining": f"one and the same rating throughout {rules.straight_lining_items} or more",
        "one_sided": f"one and the same side throughout {rules.one_sided_pairs} pairs or more",
        "failed_check": f"{count(rules.failed_checks, 'failed attention check', 'failed attention checks')} or more",
    }
    return [described[flag] for flag in rules.exclude]


def _people(collected: Collected) -> list[str]:
    people = Participation.objects.filter(version__in=collected.versions, origin=collected.origin)
    states, by_hand = Counter[str](), Counter[bool]()
    for state, excluded, manual, n in people.values_list("state", "excluded", "decided_by_hand").annotate(n=Count("*")):
        states[state] += n
        by_hand[excluded] += n * (manual and state == Participation.State.COMPLETE)
    fates = {"active": "did not finish", "screened_out": "screened out", "over_quota": "turned away by a quota"}
    lost = [f"{states[state]:,} {fate}" for state, fate in fates.items() if states[state]]
    began = WHO[collected.origin].format(count(states.total()))
    finished = len(collected.records) + collected.excluded
    sentences = [f"{began}, and {finished:,} completed{f' ({listed(lost)})' if lost else ''}."]
    if rules := _rules(collected.versions[0].definition.exclusions):
        by_rule = collected.excluded - by_hand[True]
        sentences.append(f"Rules fixed beforehand ({'; '.join(rules)}) excluded {count(by_rule)}.")
    if by_hand[True]:
        sentences.append(f"The researchers excluded {count(by_hand[True])} after seeing the answers.")
    if by_hand[False]:
        sentences.append(f"The researchers reviewed and kept {count(by_hand[False])}.")
    planned = f", of {collected.planned_n:,} planned" if collected.planned_n else ""
    none = "" if collected.excluded else "Nobody was excluded. "
    sentences.append(f"{none}The analysis is of {count(len(collected.records))}{planned}.")
    if not collected.inquiry.stage.closed:
        sentences.append("The study had not closed when this was written.")
    return sentences


def _task(layout: Layout, section: RatingSection | PairSection, imported: bool) -> str:
    definition = layout.definition
    screens = [screen for screen in layout.screens if screen.sections[0].key == section.key]
    labels = {group.key: group.label or group.key for group in definition.groups}
    kinds = Counter(
        " against ".join(labels.get(s.group or "", "ungrouped") for s in screen.stimuli) for screen in screens
    )
    made_of = f" ({listed([f'{n} {kind}' for kind, n in kinds.items()])})" if len(kinds) <= 12 else ""
    part = f"{section.per_person:,} each of " if section.per_person and section.per_person < len(screens) else ""
    order = "" if imported else ", in a shuffled order" if section.shuffle else ", in a fixed order"
    if isinstance(section, RatingSection):
        asked = [f"“{definition.say(q.prompt)}” ({q.scale.first} to {q.scale.last})" for q in section.questions]
        return (
            f"Participants rated {part}{count(len(screens), 'picture', 'pictures')}{made_of} on {listed(asked)}{order}."
        )
    asked = [f"“{definition.say(question.prompt)}”" for question in section.questions]
    pairs, sides = count(len(screens), "pair", "pairs"), "" if imported else " and with sides balanced"
    return f"For {part}{pairs}{made_of}, they answered {listed(asked)}{order}{sides}."


def analysis_sentences(inquiry: Inquiry) -> list[str]:
    sentences = [
        "Ratings were averaged by person and group, and compared by one-way ANOVA, Tukey's HSD and one-tailed Welch "
        "tests; each person's win shares were tested against .5 with one-tailed t-tests."
    ]
    if not inquiry.hypotheses:
        return [*sentences, "No hypotheses were declared, so all results are exploratory."]
    declared = [hypothesis.key for hypothesis in inquiry.hypotheses if hypothesis.confirmatory]
    fixed = (
        f"The primary contrasts of {listed(declared)} were fixed before collection; all other" if declared else "All"
    )
    return [
        *sentences,
        f"{fixed} results are exploratory.",
        "Claims about the pictures shown were tested with betting e-values and confidence sequences, which stay valid "
        "under continuous monitoring, with α = .05 divided equally among the primary contrasts.",
        "Claims about pictures of their kind were tested at the planned sample size or on closing, with linear mixed "
        "models in which participants, pictures and each participant's taste for a group were random (REML, "
        "Satterthwaite's degrees of freedom, Holm's adjustment).",
    ]


def methods_paragraph(collected: Collected) -> Sentence:
    layout, imported = collected.records.layout, collected.origin == Origin.IMPORTED
    design = [
        _task(layout, s, imported) for s in layout.definition.sections if isinstance(s, RatingSection | PairSection)
    ]
    if conditions := [condition.label or condition.key for condition in layout.definition.conditions]:
        design.insert(0, f"Each participant was in one of {len(conditions)} conditions ({listed(conditions)}).")
    pooling = collected.notes[collected.origin != Origin.REAL :]
    return Sentence(" ".join([*_people(collected), *design, *pooling, *analysis_sentences(collected.inquiry)]))
