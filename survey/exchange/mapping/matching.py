"""Fitting a proposal to a study that exists, or to a mapping that was made before."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from lab.tables import fold
from lab.tables.table import name_key
from survey.definition import CONDITION, ChoiceSection
from survey.exchange.mapping import scales, wordings
from survey.exchange.mapping.assignments import UNANSWERED, Assignment, Mapping, Use, identities
from survey.exchange.mapping.proposal import options_of, tick_options
from survey.exchange.mapping.titles import picture_key
from survey.exchange.sources import Field, Responses
from survey.layout import Column, Layout

USE_OF_KIND: dict[str, Use] = {
    "rating": "rating", "pair": "pair", "scale": "scale", "choice": "choice", "attention": "choice", "tick": "choice",
    "country": "country", "number": "number", "distance": "number", "text": "text", "place": "number",
    "start": "number",
}  # fmt: skip
SIMILAR = 0.75  # Of two prompts, the share of characters in common from which they may be the same question.
NOT_IN_STUDY = "No question of the study matches it."


def reuse(earlier: Mapping, proposal: Mapping, responses: Responses, layout: Layout) -> Mapping:
    """Take over an earlier mapping's choices for the columns that both files have. Other columns keep the proposal."""
    before = dict(zip(identities(column.title for column in earlier.columns), earlier.columns, strict=True))
    targets = {*layout.column, *layout.definition.section, CONDITION if layout.definition.conditions else ""}
    columns = []
    found = identities(column.title for column in proposal.columns)
    for identity, proposed, field in zip(found, proposal.columns, responses.fields, strict=True):
        old = before.get(identity)
        if old is None or (old.use == "skip" and old.note == UNANSWERED):
            columns.append(proposed)
            continue
        if old.target and old.target not in targets:
            old = old.model_copy(update={"target": "", "answers": old.answers or proposed.answers})
        columns.append(old.model_copy(update={"title": proposed.title, "check": False} | _grown(old, proposed, field)))
    day_first = proposal.day_first if earlier.day_first is None else earlier.day_first
    settings = {"day_first": day_first, "simulated": proposal.simulated or earlier.simulated}
    return earlier.model_copy(update={"columns": columns, **settings})


def _grown(old: Assignment, proposed: Assignment, field: Field) -> dict[str, object]:
    """Options and points that nobody had chosen when the earlier mapping was made."""
    known = set(map(scales.plain, old.answers + old.no_answer))
    no_answer = old.no_answer + [cell for cell in proposed.no_answer if scales.plain(cell) not in known]
    known.update(map(scales.plain, no_answer))
    answers = old.answers
    if old.answers and old.use in ("choice", "ticks", "condition"):
        seen = tick_options(field) if old.use == "ticks" else options_of(field)
        # A box's own label may hold a comma, and is then found in pieces.
        new = [cell for cell in seen if scales.plain(cell) not in known]
        answers = answers + [cell for cell in new if old.use != "ticks" or not any(cell in each for each in answers)]
    elif (first := scales.first_point(old.answers)) is not None and first == scales.first_point(proposed.answers):
        answers = answers + proposed.answers[len(answers) :]
    added = answers[len(old.answers) :]
    note = {"note": f"New since the earlier mapping: {', '.join(added[:5])}."} if added else {}
    return {"answers": answers[:1000], "no_answer": no_answer[:100], **note}


def match(mapping: Mapping, responses: Responses, layout: Layout) -> Mapping:
    """Give each column a target in the study: by its key, then by its question and picture, and last by its order."""
    columns = list(mapping.columns)
    by_key = {fold(key): column for key, column in layout.column.items() if column.kind != "side"}
    questions: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, (column, field) in enumerate(zip(columns, responses.fields, strict=True)):
        if column.target or (column.use == "skip" and not (responses.design and column.note)):
            continue
        exact = layout.column.get(field.tag) or by_key.get(fold(field.tag)) or by_key.get(fold(field.title))
        if exact and exact.kind != "side" and not field.left_out:
            columns[place] = _aimed(column, exact, layout)
        elif responses.design and column.use != "skip":
            columns[place] = _unmatched(column, "Belongs to a version of the study with another question here.")
        elif column.use == "condition":
            has_conditions = bool(layout.definition.conditions)
            aimed = column.model_copy(update={"target": CONDITION, "answers": []})
            columns[place] = aimed if has_conditions else _unmatched(column)
        elif column.use in ("rating", "pair"):
            questions[column.use, fold(column.question)].append(place)
        elif column.use != "skip":
            columns[place] = _match_single(column, layout, {other.target for other in columns})

    asked: dict[tuple[str, str, str], list[Column]] = defaultdict(list)
    taken = {column.target for column in columns}
    for target in layout.select("rating", "pair"):
        if target.key not in taken:
            asked[target.kind, target.section, target.question].append(target)
    for by_order in (False, True):
        for (use, question), places in list(questions.items()):
            options = {key: targets for key, targets in asked.items() if key[0] == use}
            if chosen := _same_question(question, len(places), options, layout, by_order=by_order):
                del questions[use, question]
                _match_trials(columns, places, asked.pop(chosen), layout, guessed=by_order)
    for places in questions.values():
        for place in places:
            columns[place] = _unmatched(columns[place])
    return mapping.model_copy(update={"columns": columns})


def _likeness(question: str, target: Column, layout: Layout) -> float:
    """1 for the same key or words; 0 for words that are not similar."""
    prompts = [fold(prompt) for prompt in wordings.prompts(target, layout)]
    if name_key(question) == name_key(target.question) or fold(question) in prompts:
        return 1.0
    matchers = (SequenceMatcher(None, fold(question)[:300], prompt[:300], autojunk=False) for prompt in prompts)
    close = (m.ratio() for m in matchers if m.real_quick_ratio() >= SIMILAR and m.quick_ratio() >= SIMILAR)
    return min(0.99, max(close, default=0.0))


def _same_question(
    question: str, count: int, options: dict[tuple[str, str, str], list[Column]], layout: Layout, *, by_order: bool
) -> tuple[str, str, str] | None:
    """At first only a question with the same words; then the likest, or the next with as many pictures."""
    ranked = sorted(
        options, key=lambda key: (-_likeness(question, options[key][0], layout), len(options[key]) != count)
    )
    for key in ranked:
        likeness = _likeness(question, options[key][0], layout)
        if likeness == 1 or (by_order and (likeness >= SIMILAR or len(options[key]) == count)):
            return key
    return None


def _match_trials(
    columns: list[Assignment], places: Sequence[int], targets: list[Column], layout: Layout, *, guessed: bool
) -> None:
    """Pair off one question's columns with the study's pictures: by name, then by class and group, then in order."""
    groups = {group.key: fold(group.label) for group in layout.definition.groups}

    def fits(column: Assignment, target: Column, stage: int, *, flipped: bool) -> bool:
        stimuli = target.stimuli[::-1] if flipped else target.stimuli
        sides = list(
            zip(((column.picture, column.group), (column.other_picture, column.other_group)), stimuli, strict=False)
        )
        if stage == 0:
            return all(picture_key(name) in (picture_key(s.key), picture_key(s.name)) for (name, _), s in sides)
        same_groups = all(
            group and fold(group) in (fold(s.group or ""), groups.get(s.group or "")) for (_, group), s in sides
        )
        same_class = fold(column.object_class) == fold(target.object_class)
        return same_groups and same_class if stage == 1 else not (flipped or column.group)

    waiting = list(places)
    for stage in range(3):
        for place in list(waiting):
            column = columns[place]
            found = next(
                ((t, flip) for t in targets for flip in (False, True) if fits(column, t, stage, flipped=flip)), None
            )
            if found is None:
                continue
            target, flipped = found
            notes = [
                "Matched to a question with other words." if guessed else "",
                ["", "Matched by class and group, not by name.", "Matched by its place in the file alone."][stage],
                "The first answer is taken as the pair's first picture."
                if stage == 2 and target.kind == "pair"
                else "",
            ]
            turned = _turned(column) if flipped else column
            check = {"note": " ".join(filter(None, notes)), "check": guessed or stage == 2}
            columns[place] = _aimed(turned, target, layout).model_copy(update=check)
            targets.remove(target)
            waiting.remove(place)
    for place in waiting:
        columns[place] = _unmatched(columns[place], "No picture of the study matches it.")


def _turned(pair: Assignment) -> Assignment:
    pictures = {"picture": pair.other_picture, "other_picture": pair.picture, "answers": pair.answers[::-1]}
    return pair.model_copy(update=pictures | {"group": pair.other_group, "other_group": pair.group})


def _match_single(column: Assignment, layout: Layout, taken: set[str]) -> Assignment:
    if column.use == "ticks":
        for section in layout.definition.sections:
            is_ticks = isinstance(section, ChoiceSection) and section.multiple
            names = [section.key, *section.prompt.values()] if isinstance(section, ChoiceSection) else []
            if is_ticks and fold(column.question) in map(fold, names):
                return column.model_copy(update={"target": section.key, "answers": []})
    free = [c for c in layout.columns if c.is_answer and not c.stimuli and c.key not in taken]
    best = max(free, key=lambda target: _likeness(column.question, target, layout), default=None)
    likeness = _likeness(column.question, best, layout) if best else 0
    if best is None or likeness < SIMILAR:
        return _unmatched(column)
    guess = {"note": "Matched to a question with similar words.", "check": True} if likeness < 1 else {}
    return _aimed(column, best, layout).model_copy(update=guess)


def _aimed(column: Assignment, target: Column, layout: Layout) -> Assignment:
    """The study's own labels and numbers are understood anyway. Other spellings are kept if they line up with them."""
    in_words = target.kind in ("rating", "scale") and scales.first_point(column.answers) is None
    labels = {scales.plain(label) for words in wordings.labels(target, layout).values() for label in words}
    lines_up = len(column.answers) == len(target.codes) and not labels >= set(map(scales.plain, column.answers))
    keep = lines_up and (in_words or (target.kind == "pair" and column.use == "pair"))
    lined = wordings.line_up(column.answers, target, layout) if target.kind in ("choice", "attention") else []
    options = labels | set(map(scales.plain, target.levels))
    if target.kind == "pair" and keep:
        names = [{picture_key(stimulus.key), picture_key(stimulus.name)} for stimulus in target.stimuli]
        if all(picture_key(answer) in known for answer, known in zip(column.answers, names[::-1], strict=True)):
            column = _turned(column)
    return column.model_copy(
        update={
            "use": USE_OF_KIND[target.kind],
            "target": target.key,
            "answers": column.answers if keep else lined,
            "no_answer": [cell for cell in column.no_answer if scales.plain(cell) not in options],
            "note": "Its answers are matched to the study's by their numbers." if lined else "",
        }
    )


def _unmatched(column: Assignment, note: str = NOT_IN_STUDY) -> Assignment:
    return column.model_copy(update={"use": "skip", "note": note})
