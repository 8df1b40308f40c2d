from lab.jobs.kinds import JobKind, Queue, chore

REPORT = JobKind("classifier_report", Queue.DEFAULT, "analysis.gaps.worker.fill_report")


@chore
def keep_reports_current() -> None:
    from analysis.gaps import actions
    from analysis.gaps.models import GapReport

    actions.forget_withdrawn()
    for report in GapReport.objects.filter(follow=True, study__isnull=False).select_related("job").defer("result"):
        actions.follow_study(report)
