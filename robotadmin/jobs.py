from lab.jobs.kinds import JobKind, Queue

GENERATE = JobKind("robots.generate_variant", Queue.INTERACTIVE, "robotadmin.worker.translate_step")
