"""What importing a file would do. Nothing is written here."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from lab.errors import InputError
from lab.members.models import Member
from lab.pictures.models import Picture
from lab.tables import fold, read_table
from survey.definition import Definition
from survey.exchange.exports.selection import participant_code, study_mark
from survey.exchange.mapping.assignments import Mapping
from survey.exchange.mapping.conversion import Converted, Problem, convert
from survey.exchange.mapping.design import MappingError, design
from survey.exchange.mapping.matching import match, reuse
from survey.exchange.mapping.newcomers import Arrivals, Held, find_arrivals
from survey.exchange.mapping.proposal import propose
from survey.exchange.mapping.template import with_paper_template
from survey.exchange.mapping.titles import KnownPicture, picture_key
from survey.exchange.models import Import
from survey.exchange.names import DEFINITION_SHEET
from survey.exchange.sources import Responses, recognise
from survey.faults import find_faults
from survey.layout import Layout
from survey.models import Participation, Study, Version
from survey.responses import participations_of

# Names that tell the sheet of responses from a workbook's other sheets.
LANDMARKS = ("participant", "export_format")


@dataclass
class Preview:
    responses: Responses
    study: Study | None
    base: Layout  # The questions that there are already.
    is_design: bool  # The mapping may add questions to them.
    library: dict[str, KnownPicture]
    mapping: Mapping
    notes: list[str]
    problems: list[Problem] = field(default_factory=list)
    # The rest is known only if there is no problem.
    definition: Definition | None = None
    applied: Mapping | None = None  # `mapping`, with a target for every column in use.
    converted: Converted | None = None
    arrivals: Arrivals | None = None

    @property
    def guesses(self) -> int:
        return sum(column.check and column.use != "skip" for column in self.mapping.columns)

    def summary(self) -> dict[str, Any]:
        """The report that the command and the API give."""
        responses, new = self.responses, self.arrivals.new if self.arrivals else None
        complete = None if self.converted is None else int(self.converted.complete.sum())
        return {
            "source": responses.source,
            "encoding": responses.table.encoding,
            "sheet": responses.table.sheet,
            "respondents": len(responses),
            "complete": complete,
            "partial": None if complete is None else len(responses) - complete,
            "excluded": sum(map(bool, responses.excluded)),
            "new": None if new is None else len(new),
            "already_there": None if new is None else len(responses) - len(new),
            "columns": [
                {"column": source.cells.position + 1, **column.model_dump()}
                for source, column in zip(responses.fields, self.mapping.columns, strict=True)
            ],
            "notes": self.notes,
            "problems": [problem.message for problem in self.problems],
        }


def preview_import(
    data: bytes,
    name: str,
    *,
    member: Member | None,
    study: Study | None = None,
    encoding: str = "",
    sheet: str = "",
    mapping: Mapping | None = None,
    earlier: Mapping | None = None,
) -> Preview:
    """`mapping` is taken as it is if it was made for these very columns. `earlier` is adapted to them.

    Without a member, nothing is read from the database, and the file is judged by itself.
    """
    table = read_table(data, name, encoding=encoding or None, sheet=sheet or None, expect=LANDMARKS)
    responses = recognise(table)
    notes = list(table.notes)
    base, is_design = _base(data, responses, member, study, notes)
    library = _library(base.definition, with_database=member is not None)
    titles = [fold(source.title) for source in responses.fields]
    if mapping is None or [fold(column.title) for column in mapping.columns] != titles:
        earlier = mapping or earlier or _last_mapping(study, notes)
        mapping = propose(responses, library)
        if earlier is not None:
            mapping = reuse(earlier, mapping, responses, base)
        if base.columns:
            mapping = _fitted(mapping, responses, base, is_design=is_design)
    elif not is_design:
        mapping = match(mapping, responses, base)
    if responses.sample == "simulated" and not mapping.simulated:
        mapping = mapping.model_copy(update={"simulated": True})
    if responses.sample == "pilot":
        notes.append("These people were pilot participants. Imported, they count with the study's other imports.")
    preview = Preview(responses, study, base, is_design, library, mapping, notes)
    try:
        _apply(preview)
    except InputError as error:
        preview.problems.append(Problem(str(error), error.place if isinstance(error, MappingError) else None))
    return preview


def _apply(preview: Preview) -> None:
    definition, applied = preview.base.definition, preview.mapping
    if preview.is_design:
        definition, applied = design(applied, definition, preview.library)
        if not preview.base.columns and not definition.hypotheses:
            definition, note = with_paper_template(definition)
            preview.notes += filter(None, [note])
    converted = convert(preview.responses, applied, Layout(definition) if preview.is_design else preview.base)
    faults = () if converted.problems else find_faults(definition, for_participants=False)
    preview.problems += [*converted.problems, *(Problem(fault.message) for fault in faults)]
    if not preview.problems:
        held = _held(preview.study, preview.responses)
        other_people = applied.other_people
        preview.arrivals = find_arrivals(preview.responses, converted.finished, held, other_people=other_people)
        preview.definition, preview.applied, preview.converted = definition, applied, converted
        if count := len(preview.arrivals.continued):
            preview.notes.append(f"Partial responses that this file carries further: {count}. They will be replaced.")


def _fitted(mapping: Mapping, responses: Responses, base: Layout, *, is_design: bool) -> Mapping:
    matched = match(mapping, responses, base)
    if not is_design or responses.design:
        return matched
    # A study that can grow takes a column as a new question, rather than drop it or guess.
    pairs = zip(mapping.columns, matched.columns, strict=True)
    return mapping.model_copy(update={"columns": [new if new.target and not new.check else old for old, new in pairs]})


def _base(
    data: bytes, responses: Responses, member: Member | None, study: Study | None, notes: list[str]
) -> tuple[Layout, bool]:
    if study is not None and study.current is None:
        notes.append("The study is a draft. Importing freezes it as version 1, closed to participants.")
        draft = Layout(study.draft)
        return draft, not draft.columns
    if study is not None and study.current is not None:
        grows = study.imports.filter(is_design=True).exists() and not study.has_changes
        is_own = study.state != Study.State.CLOSED or participations_of(study).filter(batch="").exists()
        return study.current.layout, grows and not is_own
    if responses.design and DEFINITION_SHEET in responses.table.sheets:
        notes.append("The new study takes its questions and hypotheses from the workbook.")
        return Layout(_definition_in(data, responses.table.source, with_database=member is not None)), False
    if responses.design and member is not None:
        versions = Version.objects.filter(study__in=Study.objects.visible_to(member).values("pk"))
        if original := versions.filter(digest__startswith=responses.design.partition("-")[0].ljust(8, "-")).first():
            notes.append(f"The new study takes its questions and hypotheses from “{original.study}”.")
            return original.layout, False
    return Layout(Definition()), True


def _definition_in(data: bytes, name: str, *, with_database: bool) -> Definition:
    pieces = read_table(data, name, sheet=DEFINITION_SHEET)["json"].texts()
    try:
        definition = Definition.parse(json.loads("".join(piece[1:-1] for piece in pieces)))
    except (json.JSONDecodeError, RecursionError):
        raise InputError(f"{name}: the sheet “{DEFINITION_SHEET}” was changed. Delete that sheet.") from None
    hashes = [stimulus.picture for stimulus in definition.stimuli]
    held = set(Picture.objects.filter(sha256__in=hashes).values_list("sha256", flat=True)) if with_database else set()
    return definition.changed(
        stimuli=[s if s.picture in held else s.model_copy(update={"picture": None}) for s in definition.stimuli]
    )


def _library(definition: Definition, *, with_database: bool) -> dict[str, KnownPicture]:
    """The pictures that a file may name. A name that two of the library's pictures share names neither."""
    fields = ("name", "sha256", "object_class", "culture", "made_from__culture")
    rows = list(Picture.objects.order_by().values_list(*fields)) if with_database else []
    keys = [picture_key(row[0]) for row in rows]
    uses = Counter(keys)
    library = {
        key: KnownPicture(name, sha256, object_class, f"{source} to {culture}" if source and culture else culture)
        for key, (name, sha256, object_class, culture, source) in zip(keys, rows, strict=True)
        if key and uses[key] == 1
    }
    for stimulus in definition.stimuli:
        known = KnownPicture(
            stimulus.name or stimulus.key, stimulus.picture, stimulus.object_class, stimulus.group or ""
        )
        library |= {key: known for key in map(picture_key, (stimulus.key, stimulus.name)) if key}
    return library


def _last_mapping(study: Study | None, notes: list[str]) -> Mapping | None:
    last = study.imports.filter(state__in=[Import.State.IMPORTED, Import.State.UNDONE]).first() if study else None
    if last is None:
        return None
    notes.append(f"Columns that were also in {last} are mapped as they were then.")
    return Mapping.parse(last.mapping)


def _held(study: Study | None, responses: Responses) -> list[Held]:
    if study is None:
        return []
    people = participations_of(study)
    rows = people.exclude(source_key="").order_by("pk").values_list("source_key", "state")
    held = [Held(key, state == Participation.State.COMPLETE) for key, state in rows]
    if responses.design.endswith(f"-{study_mark(study)}"):
        held += [Held(f":{participant_code(pk)}", True) for pk in people.values_list("pk", flat=True)]
    return held
