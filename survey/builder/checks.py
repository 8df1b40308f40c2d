"""The check before publishing: what stops a draft from running, and what its author would regret."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lab.pictures.models import Picture
from survey.builder.languages import INTERFACE_LANGUAGES, language_name
from survey.builder.summary import count_screens, name_of, summarize
from survey.builder.translations import texts_of, untranslated
from survey.builder.wording import describe_path
from survey.definition import (
    AttentionSection,
    Correlates,
    Definition,
    DependsOnCulture,
    PictureSection,
    Stimulus,
    StrataDiffer,
    TextSection,
)
from survey.faults import find_faults
from survey.layout import Layout, Screen
from survey.models import Study
from survey.stimuli import shared_canvas

SHAPE_TOLERANCE = 1.03
SIZE_TOLERANCE = 1.25
SMALL_CANVAS = 256
LONG_MINUTES = 45


@dataclass(frozen=True)
class Finding:
    message: str
    part: str = ""  # The page of the builder on which to put it right, unless that is a section's.
    section: str = ""
    blocking: bool = False


def check_draft(study: Study, definition: Definition) -> list[Finding]:
    """`definition` is the study's draft. What blocks publishing comes first."""
    faults = find_faults(definition)
    findings = [Finding(f.message, "" if f.section else _part_for(f.message), f.section, True) for f in faults]
    hashes = {stimulus.picture for stimulus in definition.stimuli if stimulus.picture}
    library = Picture.objects.only("sha256", "name", "width", "height").in_bulk(hashes, field_name="sha256")
    for stimulus in definition.stimuli:
        if stimulus.picture and stimulus.picture not in library:
            message = f"The picture “{_name(stimulus)}” is no longer in the library. Take it out of the study."
            findings.append(Finding(message, "pictures", blocking=True))
    if not any(finding.section for finding in findings) and _has_layout(definition, findings):
        layout = Layout(definition)
        findings += [*_groups(layout), *_pictures(layout, library)]
        if study.current:
            findings += _against_published(layout, study.current.layout, str(study.current).lower())
    findings += [*_words(definition), *_design(definition), *_hypotheses(definition)]
    return sorted(findings, key=lambda finding: not finding.blocking)


def _has_layout(definition: Definition, findings: list[Finding]) -> bool:
    """A draft with faults may be of any size, and is laid out only if it is small."""
    return not findings or sum(count_screens(definition, section) for section in definition.sections) < 2000


def _part_for(message: str) -> str:
    """Faults outside sections carry no place, but name their subject."""
    subjects = {
        "Hypothesis": "hypotheses", "stratum": "hypotheses", "planned number": "hypotheses", "Prolific": "recruitment",
        "SONA": "recruitment", "creening": "people", "quota": "people", "language": "languages", "Picture": "pictures",
    }  # fmt: skip
    return next((part for word, part in subjects.items() if word in message), "add")


def _name(stimulus: Stimulus) -> str:
    return stimulus.name or stimulus.key


def _groups(layout: Layout) -> Iterator[Finding]:
    definition = layout.definition
    shown = {stimulus.key: stimulus for screen in layout.screens for stimulus in screen.stimuli}.values()
    sizes = Counter(stimulus.group for stimulus in shown)
    labels = {group.key: group.label or group.key for group in definition.groups}
    for key, label in labels.items():
        if not sizes[key]:
            yield Finding(f"The group “{label}” is empty: no section shows a picture of it.", "pictures")
    if labels and sizes[None]:
        yield Finding(f"{_count(sizes[None], 'picture')} in no group will be left out of comparisons.", "pictures")
    for stimulus in shown:
        label = labels.get(stimulus.group or "", "")
        if len(label) > 2 and any(label.casefold() in words.casefold() for words in stimulus.alt.values()):
            yield Finding(f"The description of “{_name(stimulus)}” gives its group away. Reword it.", "pictures")
            return


def _pictures(layout: Layout, library: dict[str, Picture]) -> Iterator[Finding]:
    sections: dict[str, list[Screen]] = {}
    for screen in layout.screens:
        if screen.stimuli and all(stimulus.picture in library for stimulus in screen.stimuli):
            sections.setdefault(screen.sections[0].key, []).append(screen)
    for key, screens in sections.items():
        shown = [[library[stimulus.picture or ""] for stimulus in screen.stimuli] for screen in screens]
        if unlike := [pair for pair in shown if len(pair) == 2 and _differ_in_size(*pair)]:
            example = " and ".join(f"{p.name} ({p.width} × {p.height})" for p in unlike[0])
            yield Finding(
                f"In “{key}”, the members of {_count(len(unlike), 'pair')} differ in size or shape, such as {example}. "
                "Both are shown on one canvas at the lower resolution, but a difference of shape stays visible.",
                section=key,
            )
        pictures = {picture for members in shown for picture in members}
        width, height = shared_canvas(pictures)
        if max(width, height) < SMALL_CANVAS:
            smallest = min(pictures, key=lambda picture: (picture.width * picture.height, picture.pk))
            yield Finding(
                f"“{key}” will show every picture at only {width} × {height} pixels, to match {smallest.name}.",
                section=key,
            )


def _differ_in_size(a: Picture, b: Picture) -> bool:
    shape, size = (a.width / a.height) / (b.width / b.height), max(a.width, a.height) / max(b.width, b.height)
    return max(shape, 1 / shape) > SHAPE_TOLERANCE or max(size, 1 / size) > SIZE_TOLERANCE


def _against_published(layout: Layout, published: Layout, version: str) -> Iterator[Finding]:
    changed = Counter(
        column.section
        for column in layout.columns
        if column.is_answer
        and column.key in published.column
        and published.column[column.key].meaning != column.meaning
    )
    for key, items in changed.items():
        message = f"“{key}” has changed, so answers to {_count(items, 'item')} won't be pooled with those of {version}."
        yield Finding(message, section=key)
    main, *others = layout.definition.languages
    before = texts_of(published.definition)
    reworded = [
        (path, text, before[path])
        for path, text in texts_of(layout.definition).items()
        if path in before and before[path].get(main) != text.get(main)
    ]
    for language in others:
        if stale := [path for path, new, old in reworded if new.get(language) and new[language] == old.get(language)]:
            yield Finding(
                f"You reworded {_count(len(stale), 'text')} since {version}, but not in {language_name(language)}. "
                f"The first is {describe_path(stale[0])}.",
                "languages",
            )


def _words(definition: Definition) -> Iterator[Finding]:
    texts = texts_of(definition)
    for language in definition.languages:
        name = language_name(language)
        if missing := untranslated(texts, language):
            yield Finding(
                f"{name} lacks the translation of {_count(len(missing), 'text')}, which people would read in another "
                f"language. The first is {describe_path(missing[0])}.",
                "languages",
            )
        if language.partition("-")[0] not in INTERFACE_LANGUAGES:
            yield Finding(f"In {name}, buttons and notices will be in English.", "languages")
    if not definition.say(definition.consent.text).strip():
        yield Finding("There is no consent text. Tell people what they agree to.", "welcome")
    for section in definition.sections:
        if isinstance(section, TextSection) and not definition.say(section.body) and not definition.say(section.title):
            yield Finding(f"The text section “{section.key}” is empty.", section=section.key)


def _design(definition: Definition) -> Iterator[Finding]:
    if (summary := summarize(definition)).minutes > LONG_MINUTES and summary.lines:
        longest = max(summary.lines, key=lambda line: line.seconds).section
        advice = "Set its screens for each person" if isinstance(longest, PictureSection) else "Shorten it"
        message = f"The study takes about {summary.minutes:,} minutes, and “{longest.key}” is its longest part."
        yield Finding(f"{message} {advice}, or few will finish.", section=longest.key)
    for section in definition.sections:
        screens = count_screens(definition, section)
        if isinstance(section, PictureSection) and 0 < screens < (section.per_person or 0):
            message = f"“{section.key}” is to show {section.per_person} screens a person, but has only {screens}."
            yield Finding(message, section=section.key)
    for rule in definition.screen_out:
        if not (rule.any_of or rule.negate) and rule.at_least is None and rule.at_most is None:
            tested = definition.section.get(rule.section)
            name = name_of(definition, tested) if tested else rule.section
            message = f"A screening rule turns away everyone who answers “{name}”. Say which answers it means."
            yield Finding(message, "people", blocking=True)
    if definition.conditions and not any(section.conditions or section.show_if for section in definition.sections):
        yield Finding("Every condition gets the same sections. In a section, say who is shown it.", "people")
    quotas = [condition.quota for condition in definition.conditions]
    if quotas and all(quotas) and (places := sum(filter(None, quotas))) < (definition.planned_n or 0):
        yield Finding(f"The conditions have room for {places} people, fewer than the planned number.", "people")
    checks = sum(isinstance(section, AttentionSection) for section in definition.sections)
    if "failed_check" in definition.exclusions.exclude and checks < definition.exclusions.failed_checks:
        yield Finding("Nobody can fail as many attention checks as the exclusion rule counts.", "quality")


def _hypotheses(definition: Definition) -> Iterator[Finding]:
    for hypothesis in definition.hypotheses:
        contrasts = [hypothesis.primary, *hypothesis.secondary]
        if any(isinstance(c, StrataDiffer | DependsOnCulture) and c.first.rule == c.second.rule for c in contrasts):
            message = f"Hypothesis {hypothesis.key} compares the same people with themselves. Say who is in each part."
            yield Finding(message, "hypotheses", blocking=True)
        if any(isinstance(contrast, Correlates) and contrast.x == contrast.y for contrast in contrasts):
            yield Finding(f"Hypothesis {hypothesis.key} correlates a score with itself.", "hypotheses", blocking=True)
    if definition.hypotheses and not definition.planned_n:
        message = "With no planned number of people, the final verdicts wait until you close the study."
        yield Finding(message, "hypotheses")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
