from lab.jobs.kinds import JobKind, Queue

COLLECT = JobKind("collectors.collect", Queue.DEFAULT, "culturize.collectors.gathering.gather")
RANK = JobKind("collectors.rank", Queue.DEFAULT, "culturize.collectors.ranking.rank")
