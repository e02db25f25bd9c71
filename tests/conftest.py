import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("FOREWORD_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and other tools' models."""
    if not DATA.is_dir():
        pytest.skip(f"no data folder at {DATA}; set FOREWORD_DATA")
    return DATA.absolute()
