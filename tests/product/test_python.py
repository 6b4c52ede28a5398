"""The Python module, against the program and against known answers."""

import os
import runpy
import signal
import sys
import threading

import numpy as np
import pytest
from support import segy
from support.program import BUILD, ROOT

sys.path.insert(0, str(BUILD / "python"))
import clseis as module


@pytest.fixture(scope="module")
def cube(shots):
    """[shot][receiver][time]"""
    line = segy.read(shots)
    stations = line.scaled("gx")[:16]
    return module.Traces(line.samples.reshape(16, 16, -1), line.dt, source_x=stations[:, None], receiver_x=stations)


def test_the_example_finds_its_diffractor(capsys):
    runpy.run_path(ROOT / "examples" / "migrate.py")
    assert capsys.readouterr().out == "focus at x = 500 m, t = 0.4 s\n"


def test_epsi_on_arrays_equals_the_program_and_keeps_their_shape(clseis, shots, cube):
    clseis("epsi", shots, "-o", "primaries.sgy", "--iterations", 4)
    result = module.epsi(cube, iterations=np.int64(4), multiples=True, wavelet=None)
    np.testing.assert_array_equal(result.primaries.samples, segy.read("primaries.sgy").samples.reshape(16, 16, -1))
    np.testing.assert_array_equal(result.multiples.receiver_x, cube.receiver_x)
    assert result.report["options"]["iterations"] == 4
    with pytest.raises(KeyError, match="wavelet=True"):
        _ = result.wavelet


def test_pstm_on_a_file_equals_the_program_and_gives_axes(clseis, shots):
    (clseis.folder / "picks.txt").write_text("0 1500\n1 1800\n")
    clseis(
        "pstm",
        shots,
        "-o",
        "image.sgy",
        "--velocity",
        "picks.txt",
        "--max-dip",
        50,
        "--gathers",
        "gathers.sgy",
        "--offsets",
        "0:200:100",
    )
    picks = {"time": [0, 1], "velocity": np.array([1500, 1800])}
    result = module.pstm(shots, velocity=picks, max_dip=50, gathers=True, offsets=(0, 200, 100))
    image = segy.read("image.sgy")
    np.testing.assert_array_equal(result.image.samples, image.samples)
    np.testing.assert_allclose(result.image.cdp_x, image.scaled("cdpx"))
    np.testing.assert_allclose(result.image.times, image.times)
    assert result.gathers.samples.shape == (len(image.samples), 2, 128)
    assert (result.gathers.cdp == result.image.cdp[:, None]).all()


def test_a_volume_has_an_axis_for_each_of_the_grid():
    x, y = np.meshgrid(25.0 * np.arange(5), 25.0 * np.arange(3))
    survey = module.Traces(np.ones((3, 5, 64)), 0.004, source_x=x, source_y=y, receiver_x=x, receiver_y=y)
    image = module.pstm(survey, velocity=2000, origin=(0, 0), bin=(25, 25), size=(5, 3), azimuth=90).image
    assert image.samples.shape == (3, 5, 64)
    np.testing.assert_allclose([image.cdp_x, image.cdp_y], [x, y], atol=1e-9)


def test_errors_are_exceptions_of_their_kind(cube, tmp_path):
    with pytest.raises(ValueError, match="did you mean --max-dip"):
        module.pstm(cube, velocity=1500, maxdip=50)
    with pytest.raises(OSError, match="missing.sgy"):
        module.epsi(tmp_path / "missing.sgy")
    with pytest.raises(module.InputError, match="trace 1"):
        module.pstm(module.Traces(cube.samples * np.nan, 0.008, receiver_x=cube.receiver_x), velocity=1500)
    with pytest.raises(module.InputError, match=r"source_x has the shape \(3,\)"):
        module.Traces(cube.samples, 0.008, source_x=[1, 2, 3])
    with pytest.raises(module.InputError, match="cdp holds values"):
        module.Traces(cube.samples, 0.008, cdp=2**40)


def test_ctrl_c_stops_the_job_and_leaves_no_output(cube, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        module.epsi(cube, tmp_path / "out.sgy", progress=lambda *_: signal.raise_signal(signal.SIGINT))
    assert not os.listdir(tmp_path)


def test_other_threads_run_while_a_job_does(clseis, shots):
    """The job waits for a pipe that only another Python thread can fill."""
    traces = clseis("convert", shots, "-o", "-", binary=True).stdout
    pipe = clseis.folder / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[traces], daemon=True).start()
    copied = module.run("convert", pipe, output=True)["output"]
    np.testing.assert_array_equal(copied.samples, segy.read(shots).samples)
