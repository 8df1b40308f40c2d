from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from lab.commands import LabCommand

if TYPE_CHECKING:
    from analysis.stats.files import FileAnalysis


class Command(LabCommand):
    help = "Give the dashboard's results for a long table of ratings or pairs."
    has_json = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.epilog = (
            "One row is one answer. Ratings have the columns participant, question, stimulus, group and value. Pairs "
            "have participant, a, b and winner. Brushstroke's own long export gets the paper's tables and hypotheses."
        )
        parser.add_argument("file", type=Path, help="a CSV file or a spreadsheet")
        parser.add_argument("--encoding", help="the file's text encoding, if it is not recognised")
        parser.add_argument("--incomplete", action="store_true", help="also count people who left items unanswered")
        parser.add_argument("--by", metavar="COLUMN", help="also give results for each stratum of this column")
        parser.add_argument("--cut", nargs="+", default=[], metavar="X", help="where the strata of --by begin")
        parser.add_argument("--report", type=Path, metavar="FILE", help="also write a self-contained HTML report")

    def run(self, **options: Any) -> Any:
        from threadpoolctl import threadpool_limits

        from analysis.stats import analyze

        asked = {"keep_incomplete": options["incomplete"], "by": options["by"], "cuts": options["cut"]}
        # On matrices this small, BLAS threads spend longer waiting for each other than working.
        with threadpool_limits(1):
            return self.present(analyze(options["file"], encoding=options["encoding"], **asked), options)

    def present(self, analysis: "FileAnalysis", options: dict[str, Any]) -> Any:
        by, source = options["by"], options["file"]
        if options["report"]:
            from analysis.results.report import write_file_report

            write_file_report(analysis, source, options["report"], by or "")
        if options["json"]:
            for note in analysis.notes:
                self.stderr.write(note)
            return analysis.document()

        from analysis.results.display.files import as_plain_text

        return as_plain_text(analysis, by or "")

    def describe(self, report: Any) -> str:
        return str(report)
