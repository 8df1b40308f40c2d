"""The fixed columns of Brushstroke's exports, with what the codebook says of them."""

EXPORT_FORMAT = 1
RENAMED = ":answer"  # Ends the name of a question whose key is also that of a fixed column.
DEFINITION_SHEET = "definition"

PERSON = {
    "participant": "The person's number. It joins this file to the others, and means nothing outside this site.",
    "sample": "real, imported, pilot or simulated. No person gave simulated answers.",
    "version": "The version of the study that the person answered.",
    "condition": "The condition that the person was assigned to.",
    "language": "The language in which the person answered.",
    "complete": "1 if the person answered every required question on their path. Results count only these.",
    "excluded": "1 if the person is excluded from the results.",
    "exclusion_reason": "Why the person is excluded.",
    "flags": "Any of speeding, straight_lining, one_sided and failed_check. A flag alone excludes nobody.",
    "started_at": "When the person began, in UTC.",
    "finished_at": "When the person finished, in UTC.",
    "seconds": "From start to finish.",
    "design": "Fingerprints of the study's definition and of the study, by which an import finds them again.",
    "export_format": "The version of this file's layout.",
}

ANSWER = {
    "item": "The name of this answer's column in the wide file and in the codebook.",
    "kind": "rating, pair, scale, choice, tick, attention, country, number, distance or text. Rows of the kinds place "
    "and start are not answers: they say where a shuffled option stood and where the robot started.",
    "section": "The section of the questionnaire.",
    "trial": "The picture or pair within its section.",
    "object_class": "What the pictures show.",
    "question": "The question, statement or option within its section.",
    "stimulus": "Ratings: the picture.",
    "group": "Ratings: the picture's group.",
    "left": "Pairs: the picture shown on the left, or on top. If sides_known is 0, simply the pair's first picture.",
    "right": "Pairs: the other picture.",
    "left_group": "Pairs: the group of the picture in left.",
    "right_group": "Pairs: the group of the picture in right.",
    "sides_known": "Pairs: 0 if the sides were not recorded, as in most imported answers.",
    "winner": "Pairs: the picture chosen.",
    "value": "The answer, not reverse coded; empty if the question was shown and left blank. For a pair, the group "
    "chosen or, if the groups don't differ, the picture.",
    "order": "When the answer's screen was shown, from 1.",
    "ms": "Milliseconds from the screen's being ready to its being answered.",
}
