"""The panels for a file that `analyze` has read."""

from analysis.results.display.apa import as_text, count
from analysis.results.display.blocks import Panel
from analysis.results.display.cards import Card, make_cards
from analysis.results.display.explore import explore_panels, strata_panel
from analysis.results.display.paper import paper_panels
from analysis.stats.exploration import explore
from analysis.stats.files import FileAnalysis


def file_panels(analysis: FileAnalysis, by: str) -> list[Panel]:
    """The paper's layout gets the paper's tables. The others are not bound to them, and get all that Explore has."""
    answers = analysis.inquiry.answers
    panels = paper_panels(analysis.inquiry) if analysis.layout == "full" else []
    for place, question in enumerate(answers.questions()):
        if analysis.layout != "full":
            found = explore(answers, question, by=analysis.by)
            panels += [panel.within(f"q{place}") for panel in explore_panels(answers, question, found, by, {})]
        elif analysis.by:
            panels.append(strata_panel(answers, question, analysis.between(question), by).within(f"by{place}"))
    return panels


def as_plain_text(analysis: FileAnalysis, by: str) -> str:
    inquiry = analysis.inquiry
    counted = " ".join([f"{count(len(inquiry.answers))} counted.", *analysis.notes, "All results are exploratory."])
    parts: list[Card | Panel] = [*make_cards(inquiry, inquiry.outcomes(), {}), *file_panels(analysis, by)]
    return "\n\n".join([as_text(counted), *(part.plain for part in parts)])
