"""Analyses of a corpus, and the choice of a model. docs/lab.md is the manual.

Each analysis takes a text (`texts.py`) and returns a `Record` (`records.py`), which lists its
tables and charts (`exhibits.py`). `tables.py`, `plots.py` and `pages.py` give those a format.
"""

from foreword.lab.association import Collocations, collocations
from foreword.lab.comparison_records import Comparison
from foreword.lab.footing import compare_models
from foreword.lab.frequencies import stats
from foreword.lab.frequency_records import Stats
from foreword.lab.grid import compare
from foreword.lab.information import Entropy, entropy
from foreword.lab.noisiness import Noise, noise
from foreword.lab.records import Record, SideBySide
from foreword.lab.reporting import Report, report
from foreword.lab.texts import Text
from foreword.lab.weights import Sweep, sweep

__all__ = [
    "Collocations",
    "Comparison",
    "Entropy",
    "Noise",
    "Record",
    "Report",
    "SideBySide",
    "Stats",
    "Sweep",
    "Text",
    "collocations",
    "compare",
    "compare_models",
    "entropy",
    "noise",
    "report",
    "stats",
    "sweep",
]
