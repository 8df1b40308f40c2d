from lab.jobs.kinds import JobKind, Queue

TRAIN = JobKind("translators.train", Queue.GPU, "culturize.translators.workers.train.train")
TRANSLATE = JobKind("translators.translate", Queue.DEFAULT, "culturize.translators.workers.translate.translate")
#: The same for a few pictures, which should not wait behind long work.
TRANSLATE_FEW = JobKind("translators.translate_few", Queue.INTERACTIVE, TRANSLATE.handler)
FILE = JobKind("translators.file", Queue.DEFAULT, "culturize.translators.stimuli.file_accepted")
IMPORT = JobKind("translators.import", Queue.DEFAULT, "culturize.translators.workers.exchange.import_model")
EXPORT = JobKind("translators.export", Queue.DEFAULT, "culturize.translators.workers.exchange.export_for_cyclegan")
