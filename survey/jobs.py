from lab.jobs.kinds import JobKind, Queue, chore

PREPARE_STIMULI = JobKind("prepare_stimuli", Queue.DEFAULT, "survey.stimuli.prepare_stimuli")


@chore
def keep_promises() -> None:
    """Close studies at their dates, and delete answers at the end of their retention periods."""
    # Imported here because `studies` starts the job above.
    from survey.responses import delete_expired
    from survey.studies import close_due_studies

    close_due_studies()
    delete_expired()
