from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from lab.commands import LabCommand


def score(text: str) -> float:
    from lab.tables.numbers import readings

    found = readings(text)
    if not found or ("," in text and len(set(found.values())) > 1):
        raise ArgumentTypeError(f"{text!r} is not a score. Write numbers such as 38 or 38.5, with spaces between them")
    return found.get(".", next(iter(found.values())))


class Command(LabCommand):
    help = (
        "Fits the distance controller to a column of cultural scores: the higher the score, the greater the distance."
    )
    has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", type=Path, help="a CSV or Excel file, such as Hofstede's dimension data matrix")
        parser.add_argument("--variable", required=True, metavar="COLUMN", help="the column of scores, such as idv")
        parser.add_argument(
            "--at", required=True, nargs="+", action="extend", type=score, metavar="X", help="scores to map"
        )
        parser.add_argument("--radius", type=float, default=0.5, help="a cluster's reach, as a share of the range")
        parser.add_argument("--clusters", type=int, metavar="N", help="use N clusters, whatever the data suggest")
        parser.add_argument("--encoding", help="the file's encoding, if the one detected is wrong")

    def run(self, **options: Any) -> dict[str, Any]:
        from analysis.fuzzy.clustering import fit_variable
        from analysis.fuzzy.fitting import fit_controller, rising_rules
        from analysis.fuzzy.scores import read_variable
        from lab.tables import read_table

        table = read_table(options["table"], encoding=options["encoding"], expect=[options["variable"]])
        for note in table.notes:
            self.stderr.write(note)
        scores = read_variable(table, options["variable"])
        (name,) = scores.columns
        radius, clusters, numbers = options["radius"], options["clusters"], scores.numbers(name)
        controller = fit_controller(rising_rules(scores, name, radius=radius, clusters=clusters), scores, radius=radius)
        variable = fit_variable(name, numbers, radius, clusters)
        return {
            "variable": name,
            "scores": len(numbers),
            "missing": len(table) - len(numbers),
            "range": [variable.low, variable.high],
            "terms": variable.terms,
            "centres": variable.centres,
            "gaussians": variable.bells,
            "rules": [rule.sentence for rule in controller.rules],
            "at": options["at"],
            "distances_cm": [controller.evaluate({name: x}) for x in options["at"]],
        }

    def describe(self, report: dict[str, Any]) -> str:
        centres = (f"{term} {centre:.2f}" for term, centre in zip(report["terms"], report["centres"], strict=True))
        return "\n".join(
            [
                f"{report['variable'].capitalize()}: {report['scores']} scores, {report['missing']} rows without one.",
                f"Cluster centres: {', '.join(centres)}",
                *report["rules"],
                "",
                *(f"{x:>8g} -> {cm:5.1f} cm" for x, cm in zip(report["at"], report["distances_cm"], strict=True)),
            ]
        )
