"""Running the clseis program."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLSEIS_BUILD", ROOT / "build")).resolve()
TIME_LIMIT_S = 500  # only ends a hang
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def require_mpi():
    if not list(BUILD.glob("clseis-mpi-*.so")):
        pytest.skip("built without MPI")


class Program:
    """clseis("pstm", "in.sgy", "-o", "out.sgy", "--velocity", 2000): arguments may be numbers or paths."""

    path = BUILD / "clseis"

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, ranks=1, env=None, **popen):
        """A running subprocess.Popen, under mpirun for several `ranks`. `env` adds to the environment."""
        if ranks > 1:
            require_mpi()
            env = {"LSAN_OPTIONS": "detect_leaks=0"} | (env or {})  # Open MPI leaks from plugins that it unloads
        launcher = [*MPIRUN, "-n", ranks] if ranks > 1 else []
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(word) for word in (*launcher, self.path, *arguments)],
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            **streams | popen,
        )

    def __call__(self, *arguments, status=0, input=None, binary=False, **start):
        """Requires the exit `status`, unless that is None, and returns a subprocess.CompletedProcess.

        `input` is bytes for standard input. Standard output is text, or bytes if `binary`.
        """
        if input is not None:
            start["stdin"] = subprocess.PIPE
        with self.start(*arguments, **start) as process:
            try:
                out, err = process.communicate(input, timeout=TIME_LIMIT_S)
            finally:
                process.terminate()
        messages = err.decode(errors="replace")
        assert status in (None, process.returncode), f"exit status {process.returncode}: {messages}"
        listing = out if binary or out is None else out.decode()
        return subprocess.CompletedProcess(process.args, process.returncode, listing, messages)
