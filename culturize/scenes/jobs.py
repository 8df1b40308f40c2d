from lab.jobs.kinds import JobKind, Queue

BATCH = JobKind("scenes.batch", Queue.DEFAULT, "culturize.scenes.drawing.draw_batch")
# Drawing takes seconds, so it stays out of the queue in which clicks wait.
DRAW = JobKind("scenes.draw", Queue.DEFAULT, "culturize.scenes.drawing.draw_again")
TRACE = JobKind("scenes.trace", Queue.INTERACTIVE, "culturize.scenes.tracing.trace")
WARM_UP = JobKind("scenes.warm_up", Queue.INTERACTIVE, "culturize.scenes.tracing.warm_up")
