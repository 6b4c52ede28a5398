import pytest
from support.program import Program


@pytest.fixture(scope="session")
def shots(tmp_path_factory):
    """A tiny marine line, which both jobs take."""
    folder = tmp_path_factory.mktemp("line")
    Program(folder)("synth", "-o", "shots.sgy", "--channels", 16, "--shots", 16, "--samples", 128, "--dt", 0.008)
    return folder / "shots.sgy"
