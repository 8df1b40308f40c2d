import io

from django.http import FileResponse, Http404

from analysis.classifiers.files import FORMATS, parse_report, write_report
from analysis.gaps.models import GapReport
from lab.errors import InputError
from survey.models import Origin


def download_report(report: GapReport, form: str) -> FileResponse:
    if form not in FORMATS:
        raise Http404
    if not report.result:
        raise InputError("This report has no results yet. Try again when its first model is trained.")
    simulated = "-simulated" if report.origin == Origin.SIMULATED else ""
    content = io.BytesIO(write_report(parse_report(report.result), form))
    return FileResponse(content, as_attachment=True, filename=f"classifier-report-{report.pk}{simulated}.{form}")
