from lab.jobs.kinds import chore


@chore
def tidy_imports() -> None:
    from survey.exchange.housekeeping import forget_old_previews, roll_back_interrupted

    roll_back_interrupted()
    forget_old_previews()
