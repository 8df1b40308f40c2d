"""What keeps a definition from running. A draft may have faults; a version never has. No Django here."""

from collections.abc import Iterator
from dataclasses import dataclass

from lab.errors import InputError
from survey.countries import country_codes
from survey.definition import (
    CONDITION,
    Asking,
    AttentionSection,
    ChoiceSection,
    Contrast,
    Correlates,
    CountrySection,
    Definition,
    DependsOnCulture,
    DistanceSection,
    NumberSection,
    PairSection,
    PictureSection,
    RatedHigher,
    RatingSection,
    Rule,
    ScaleSection,
    Score,
    Section,
    StrataDiffer,
    TextSection,
    WinsPairs,
    say,
)  # fmt: skip
from survey.layout import Layout, pairs_of

MAX_COLUMNS = 20_000


@dataclass(frozen=True)
class Fault:
    message: str
    section: str = ""  # The key of the section to put right, if it is in one.


def find_faults(definition: Definition, *, for_participants: bool = True) -> list[Fault]:
    """Without `for_participants`, only what keeps answers from being stored and analysed, as for an imported study."""
    faults = [Fault(message) for message in _study_faults(definition)]
    if for_participants:
        faults += map(Fault, _recruitment_faults(definition))
    for index, section in enumerate(definition.sections):
        messages = list(_section_faults(definition, section, index))
        if for_participants:
            messages += _display_faults(definition, section)
        faults += [Fault(f"Section {index + 1} (“{section.key}”) {text}", section.key) for text in messages]
    if faults:
        return faults
    if sum(_width(definition, section) for section in definition.sections) > MAX_COLUMNS:
        return [Fault(f"The study has more than {MAX_COLUMNS:,} items. Split it into several studies.")]
    layout = Layout(definition)
    for hypothesis in definition.hypotheses:
        for contrast in (hypothesis.primary, *hypothesis.secondary):
            faults += [Fault(f"Hypothesis {hypothesis.key} {text}") for text in _contrast_faults(layout, contrast)]
    return list(dict.fromkeys(faults))


def _width(definition: Definition, section: Section) -> int:
    if isinstance(section, RatingSection):
        return len(section.stimuli) * len(section.questions)
    if isinstance(section, PairSection):
        return len(pairs_of(definition, section)) * (len(section.questions) + 1)
    if isinstance(section, ScaleSection):
        return len(section.items) * (1 + section.shuffle)
    if isinstance(section, ChoiceSection | AttentionSection):
        ticks = len(section.options) if isinstance(section, ChoiceSection) and section.multiple else 1
        return ticks + len(section.options) * section.shuffle
    return 1


def _study_faults(definition: Definition) -> Iterator[str]:
    if all(isinstance(section, TextSection) for section in definition.sections):
        yield "The study asks nothing yet. Add a section with a question."
    if len(set(definition.languages)) < len(definition.languages):
        yield "A language is listed twice. Remove one."
    groups = {group.key for group in definition.groups}
    for stimulus in definition.stimuli:
        if stimulus.group and stimulus.group not in groups:
            yield f"Picture “{stimulus.name or stimulus.key}” is in “{stimulus.group}”, which is not one of the groups."
    rules = [("A screening rule", rule) for rule in definition.screen_out]
    rules += [(f"The quota “{quota.label}”", quota.rule) for quota in definition.quotas]
    rules += [(f"The stratum “{stratum.label}”", stratum.rule) for stratum in definition.strata]
    for name, rule in rules:
        yield from (f"{name} {text}" for text in _rule_faults(definition, rule))
    if any(rule.section == CONDITION for rule in (*definition.screen_out, *(q.rule for q in definition.quotas))):
        yield "Screening and quotas test answers. To limit a condition, give that condition a quota."
    if definition.close_at_planned_n and not definition.planned_n:
        yield "The study is to close at its planned number of people. Give that number."


def _recruitment_faults(definition: Definition) -> Iterator[str]:
    recruitment = definition.recruitment
    if recruitment.platform == "prolific" and not recruitment.completion_code:
        yield "People from Prolific can't be paid without its completion code. Copy it from the study's page there."
    if recruitment.platform == "sona" and "credit_token=" not in recruitment.completion_url:
        yield "SONA grants no credit without its client-side completion URL. Copy it from the study's page there."


def _section_faults(definition: Definition, section: Section, index: int) -> Iterator[str]:
    if section.key == CONDITION:
        yield "has a key that is kept for the assigned condition. Choose another."
    for key in sorted(set(section.conditions) - {condition.key for condition in definition.conditions}):
        yield f"is for the condition “{key}”, which the study doesn't have."
    if rule := section.show_if:
        yield from _rule_faults(definition, rule)
        if rule.section in (later.key for later in definition.sections[index:]):
            yield f"depends on “{rule.section}”, which doesn't come before it. Move one of them."
    match section:
        case ChoiceSection() | AttentionSection() if not section.options:
            yield "has no options. Add some."
        case AttentionSection() if section.correct not in [option.key for option in section.options]:
            yield "has no right answer. Mark one of its options."
        case ScaleSection(items=[]):
            yield "has no statements. Add some."
        case NumberSection(minimum=float(low), maximum=float(high)) if low > high:
            yield "has a minimum above its maximum."
        case DistanceSection() if section.minimum >= section.maximum:
            yield "needs a minimum below its maximum."
        case RatingSection() | PairSection():
            yield from _picture_faults(definition, section)


def _picture_faults(definition: Definition, section: RatingSection | PairSection) -> Iterator[str]:
    if not section.questions:
        yield "asks no question. Add one."
    for key in _used(section):
        if key not in definition.stimulus:
            yield f"shows “{key}”, which is not among the study's pictures."
            return
    if isinstance(section, RatingSection):
        if not section.stimuli:
            yield "has no pictures. Add some."
        return
    try:
        pairs = pairs_of(definition, section)
    except InputError as error:
        yield f"is too large: {error}"
        return
    if section.pairing == "source" and (alone := set(section.stimuli) - {pair.b for pair in pairs}):
        name = definition.stimulus[min(alone)].name or min(alone)
        yield f"pairs pictures with their sources, but the source of “{name}” is not in the study."
    elif not pairs:
        yield "has no pairs. Add some pictures."
    if any(pair.a == pair.b for pair in pairs):
        yield "pairs a picture with itself."


def _used(section: PictureSection) -> list[str]:
    if isinstance(section, PairSection) and section.pairing == "listed":
        return [key for pair in section.pairs for key in (pair.a, pair.b)]
    return section.stimuli


def _display_faults(definition: Definition, section: Section) -> Iterator[str]:
    if isinstance(section, RatingSection | PairSection):
        shown = [definition.stimulus[key] for key in _used(section) if key in definition.stimulus]
        if isinstance(section, PairSection) and section.pairing == "source":
            shown += [definition.stimulus[s.source] for s in shown if s.source and s.source in definition.stimulus]
        if blank := [stimulus for stimulus in shown if not stimulus.picture]:
            yield f"shows “{blank[0].name or blank[0].key}”, which has no picture. Choose one from the library."
        if not all(say(question.prompt) for question in section.questions):
            yield "has a question with no words."
    elif isinstance(section, ScaleSection):
        if not all(say(item.prompt) for item in section.items):
            yield "has a statement with no words."
    elif isinstance(section, Asking) and not say(section.prompt):
        yield "has a question with no words."
    if isinstance(section, ChoiceSection | AttentionSection) and not all(say(o.label) for o in section.options):
        yield "has an option with no words."


def _rule_faults(definition: Definition, rule: Rule) -> Iterator[str]:
    section = definition.section.get(rule.section)
    if rule.section == CONDITION:
        known = {condition.key for condition in definition.conditions}
    elif isinstance(section, ChoiceSection | AttentionSection):
        known = {option.key for option in section.options}
    elif isinstance(section, CountrySection):
        known = set(country_codes())
    elif isinstance(section, NumberSection | DistanceSection):
        known = set()
    else:
        yield f"depends on “{rule.section}”, which is not a choice, number, country or distance question of the study."
        return
    for key in sorted(set(rule.any_of) - known):
        yield f"looks for “{key}”, which is not an answer to “{rule.section}”."
    if known and (rule.at_least is not None or rule.at_most is not None):
        yield f"sets bounds on “{rule.section}”, which is not a number. Name its answers instead."


def _contrast_faults(layout: Layout, contrast: Contrast) -> Iterator[str]:
    if isinstance(contrast, StrataDiffer | DependsOnCulture):
        for stratum in (contrast.first, contrast.second):
            yield from _rule_faults(layout.definition, stratum.rule)
    if isinstance(contrast, Correlates):
        scores = [contrast.x, contrast.y]
    elif isinstance(contrast, StrataDiffer):
        scores = [contrast.score]
    else:
        other = contrast.against if isinstance(contrast, WinsPairs) else contrast.than
        if other == contrast.group:
            yield "compares a group with itself."
        section = layout.definition.section.get(contrast.section)
        if isinstance(contrast, RatedHigher) and not isinstance(section, RatingSection):
            yield f"is about ratings, and “{contrast.section}” is not a rating section."
        if isinstance(contrast, WinsPairs) and not isinstance(section, PairSection):
            yield f"is about pairs, and “{contrast.section}” is not a pair section."
        scores = [Score(minus=other, **contrast.model_dump(include={"section", "question", "group", "object_class"}))]
    for score in scores:
        columns = layout.select("rating", "pair", section=score.section, question=score.question)
        columns = [column for column in columns if score.object_class in ("", column.object_class)]
        if not columns and not layout.select("scale", "number", "distance", section=score.section):
            yield f"is about “{score.question or score.section}”, which gives no rating, pair, scale or number."
            continue
        if len({column.question for column in columns}) > 1:
            yield f"doesn't say which question of “{score.section}” it is about."
        shown = {stimulus.group for column in columns for stimulus in column.stimuli}
        for group in (score.group, score.minus):
            if group and group not in shown:
                yield f"is about the group “{group}”, which has no picture in “{score.section}”."
