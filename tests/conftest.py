"""Fixtures for the tests that run whole commands. CLSEIS_BUILD names the build folder."""

import os
from pathlib import Path

import pytest
from support.program import ROOT, Program


@pytest.fixture
def clseis(tmp_path, monkeypatch):
    """Runs the program in the test's own folder, which is also made the current one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    return Program(tmp_path)


@pytest.fixture(scope="module")
def module_clseis(tmp_path_factory):
    """The same, in a folder that the tests of one file share: for fixtures that make their data once."""
    return Program(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of recorded and modelled data that lies beside the checkout, or at CLSEIS_DATA."""
    folder = Path(os.environ.get("CLSEIS_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    return folder
