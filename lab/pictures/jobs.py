from lab.jobs.kinds import JobKind, Queue

UNPACK = JobKind("pictures.unpack", Queue.DEFAULT, "lab.pictures.uploads.unpack")
