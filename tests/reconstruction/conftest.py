import json

import pytest


@pytest.fixture(scope="session")
def golden(shared):
    return json.loads((shared / "golden" / "reconstruction.json").read_text())
