"""A table with one row a person: anybody's, or Brushstroke's own wide export."""

from dataclasses import replace

from lab.errors import InputError
from lab.tables import Column, Table
from survey.exchange.names import EXPORT_FORMAT, PERSON, RENAMED
from survey.exchange.sources.responses import PARTICIPANT, Field, Responses, Shown, fields_of, truths


def read(table: Table) -> Responses:
    responses = describe_people(table, "wide")
    if responses.source != "brushstroke":
        return responses
    # The columns `SCREEN:side`, `SCREEN:order` and `SCREEN:ms` go with the answers of their screen.
    named = {column.name: column for column in table.columns}
    fields = []
    for field in responses.fields:
        screens = [field.title.rpartition(".")[0], field.title.removesuffix(RENAMED).partition(".")[0]]
        screen = next((screen for screen in screens if f"{screen}:order" in named), "")
        if field.title.endswith((":side", ":order", ":ms")):
            fields.append(replace(field, left_out="Read with the answers of its screen."))
        else:
            side, order, ms = (named.get(f"{screen}:{fact}") for fact in ("side", "order", "ms"))
            field = replace(field, tag=field.title.removesuffix(RENAMED), left=side, order=order, ms=ms)
            fields.append(_about_pictures(field) if field.title.count(".") == 2 else field)
    return replace(responses, fields=tuple(fields))


def _about_pictures(field: Field) -> Field:
    """Read a title of the form `section.trial.question`. Groups and classes are not in a wide file."""
    section, trial, question = field.title.split(".")
    names = [trial] if field.left is None else sorted({*field.cells.values, *field.left.values} - {""})
    if field.left is not None and len(names) != 2:
        return field
    return replace(field, section=section, trial=trial, question=question, shown=tuple(map(Shown, names)))


def describe_people(table: Table, source: str, fields: tuple[Field, ...] = ()) -> Responses:
    """Read the columns that say who a row's person is. All the others are fields, followed by `fields`."""
    left_out: dict[int, str] = {}

    def claim(meaning: str, *names: str) -> Column | None:
        column = table.find(*names)
        if column is not None:
            left_out[column.position] = f"Read as {meaning}."
        return column

    sample = design = ""
    if "export_format" in table and "design" in table:
        source = "brushstroke"
        if table["export_format"].numbers().max() > EXPORT_FORMAT:
            raise InputError(f"{table.source} comes from a newer Brushstroke. Upgrade to import it.")
        left_out |= {table[name].position: "Brushstroke's own record." for name in PERSON if name in table}
        sample, design = (_only_value(table[name]) if name in table else "" for name in ("sample", "design"))
    ids = claim("the person's id", *PARTICIPANT)
    started = claim("the starting time", "started_at", "start time", "started")
    finished = claim("the finishing time", "finished_at", "end time", "completion time", "submitted", "timestamp")
    complete = claim("whether the person finished", "complete", "completed", "finished")
    excluded = claim("whether the person is excluded", "excluded")
    reason = claim("the reason for exclusion", "exclusion_reason")
    reasons = [""] * len(table) if reason is None else reason.texts()
    is_out = [False] * len(table) if excluded is None else truths(excluded).tolist()
    is_own = source == "brushstroke"
    return Responses(
        source=source,
        table=table,
        rows=table.rows,
        ids=ids,
        started=started,
        finished=finished,
        complete=None if complete is None else truths(complete),
        excluded=tuple(
            (why or "Excluded in the file") if out else "" for out, why in zip(is_out, reasons, strict=True)
        ),
        condition=claim("the person's condition", "condition") if is_own else None,
        language=claim("the person's language", "language") if is_own else None,
        sample=sample,
        design=design,
        fields=fields_of(table.columns, left_out) + fields,
    )


def _only_value(column: Column) -> str:
    if len(column.values) > 1:
        other = next(value for value in column.values if value != column[0])
        raise column.problem(column.first(other), "differs from the rows above. Import each export by itself")
    return column[0]
