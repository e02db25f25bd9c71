import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from samples import TINY

import foreword

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("FOREWORD_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test, and no example in the manual, touches the user's learned words."""
    monkeypatch.setenv("FOREWORD_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and other tools' models."""
    if not DATA.is_dir():
        pytest.skip(f"no data folder at {DATA}; set FOREWORD_DATA")
    return DATA.absolute()


@pytest.fixture(scope="session")
def lmplz():
    """The path of KenLM's estimator."""
    path = shutil.which("lmplz", path=os.environ.get("FOREWORD_KENLM_BIN"))
    if not path:
        reason = "no lmplz; set FOREWORD_KENLM_BIN to what `python benchmarks/peers.py` prints"
        (pytest.fail if "FOREWORD_KENLM_BIN" in os.environ else pytest.skip)(reason)
    return path


@pytest.fixture(scope="session")
def tiny():
    """A trigram model of three short lines."""
    return foreword.train(TINY, order=3)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With the data folder there, a test that uses it may skip only for want of lmplz."""
    report = yield
    uses = set(getattr(item, "fixturenames", ()))
    excused = "lmplz" in uses or hasattr(report, "wasxfail")
    if report.skipped and "data" in uses and DATA.is_dir() and not excused:
        report.outcome, report.longrepr = "failed", f"Skipped though {DATA} is there."
    return report
