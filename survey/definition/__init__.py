"""A study as versioned, validated data, with no Django in it."""

from survey.definition.base import CONDITION, Rule, Stratum, Text, say
from survey.definition.hypotheses import (
    Contrast,
    Correlates,
    DependsOnCulture,
    Exclusions,
    Flag,
    Hypothesis,
    RatedHigher,
    Score,
    StrataDiffer,
    WinsPairs,
)
from survey.definition.sections import (
    Asking,
    AttentionSection,
    ChoiceSection,
    CountrySection,
    DistanceSection,
    FormSection,
    FreeTextSection,
    NumberSection,
    Option,
    Pair,
    PairSection,
    PictureSection,
    Points,
    Question,
    RatingQuestion,
    RatingSection,
    ScaleItem,
    ScaleSection,
    Section,
    TextSection,
)
from survey.definition.study import Condition, Consent, Definition, Group, Quota, Recruitment, Stimulus, explain

__all__ = [
    "CONDITION", "Asking", "AttentionSection", "ChoiceSection", "Condition", "Consent", "Contrast", "Correlates",
    "CountrySection", "Definition", "DependsOnCulture", "DistanceSection", "Exclusions", "Flag", "FormSection",
    "FreeTextSection", "Group", "Hypothesis", "NumberSection", "Option", "Pair", "PairSection", "PictureSection",
    "Points", "Question", "Quota", "RatedHigher", "RatingQuestion", "RatingSection", "Recruitment", "Rule",
    "ScaleItem", "ScaleSection", "Score", "Section", "Stimulus", "StrataDiffer", "Stratum", "Text", "TextSection",
    "WinsPairs", "explain", "say",
]  # fmt: skip
