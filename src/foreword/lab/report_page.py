"""The order of a report's sections, and what each says of itself."""

import itertools
from typing import NamedTuple

from foreword.lab.pages import Card, card, templates
from foreword.lab.records import group_exhibits
from foreword.lab.reporting import Report
from foreword.lab.summary import overview

# The command, the heading, the introduction, and the fields of `Study` that are shown.
_SECTIONS = (
    (
        "stats",
        "Vocabulary",
        "What the text is made of. A few words do most of the work and most are rare, so new text "
        "always holds something unseen. An n-gram is n tokens in a row.",
        ("stats",),
    ),
    (
        "entropy",
        "Entropy",
        "How many yes-or-no questions, or bits, it takes on average to guess a token. Conditional "
        "entropy is the same when the tokens before it, its history, are known.",
        ("entropy", "character_entropy"),
    ),
    (
        "noise",
        "Noise",
        "What happens to conditional entropy when some characters, or some words, are replaced "
        "with others drawn at random from the text's own.",
        ("noise",),
    ),
    (
        "sweep",
        "Interpolation",
        "Long histories are precise but rarely seen, and short ones the reverse. A model can mix "
        "them all, with weights found by expectation maximisation (EM).",
        ("sweep",),
    ),
    (
        "compare",
        "Models",
        "Several estimators and orders are trained on the start of the text and ranked on the next "
        "part, the dev text. Only the winner sees the last part, the test text.",
        ("compare",),
    ),
    (
        "collocations",
        "Collocations",
        "Pairs of neighbours that occur together more often than chance would have it: names, "
        "terms and set phrases.",
        ("collocations",),
    ),
)
_TOKENS = {
    "whitespace": "Tokens are what lies between spaces, with their case and punctuation",
    "words": "Tokens are words, without case or punctuation",
    "characters": "Tokens are characters",
}


class Section(NamedTuple):
    key: str
    heading: str
    introduction: str
    findings: list[str]  # For each text.
    notes: list[str]  # Why a text is missing.
    cards: list[Card]


def render(report: Report) -> str:
    studies, sections = report.studies, []
    for key, heading, introduction, fields in _SECTIONS:
        records = [[getattr(study, field) for study in studies] for field in fields]
        findings = [record.finding() if record else "Too short to say." for record in records[0]]
        notes = [study.skipped[key] for study in studies if key in study.skipped]
        alike = itertools.zip_longest(*map(group_exhibits, records))  # Plot beside plot.
        cards = [card(group) for groups in alike for group in groups if group]
        sections.append(Section(key, heading, introduction, findings, notes, cards))
    layout = "in one stream" if report.tokenizer.lines == "stream" else "a sentence at a time"
    page = templates().get_template("report.html")
    return page.render(
        studies=studies,
        reading=f"{_TOKENS[report.tokenizer.name]}, read {layout}.",
        tokenizer=report.tokenizer,
        overview=overview(report),
        sections=sections,
    )
