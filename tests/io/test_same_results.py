"""However a survey is saved, both jobs give the same result. test_reading.py shows for every way that the same
traces are read; the ways here are those that also change what a job sees: headers, dead traces, files."""

import numpy as np
import pytest
from kinds import LINE, Survey, save
from support import segy

JOBS = {"pstm": ["--velocity", 1500], "epsi": ["--iterations", 3]}
WAYS = ["su with plot axes", "scalar by trace", "dead traces", "three files", "table", "--cdp-spacing 10"]


def result(clseis, job, *inputs):
    clseis(job, *inputs, *JOBS[job], "-o", "result.sgy")
    traces = segy.read(clseis.folder / "result.sgy")
    return traces.samples[traces["trid"] == 1]


@pytest.fixture(scope="module", params=JOBS)
def plain(request, module_clseis):
    return request.param, result(module_clseis, request.param, *save(module_clseis, "format 5"))


@pytest.mark.parametrize("way", WAYS)
def test_the_result_does_not_depend_on_how_the_survey_is_saved(clseis, plain, way):
    job, expected = plain
    # Dead traces move the edges of batches, and with them the rounding of float sums.
    assert segy.agreement_db(result(clseis, job, *save(clseis, way)), expected) > 100


@pytest.mark.parametrize("job", JOBS)
def test_a_skipped_trace_counts_as_a_missing_one(clseis, job):
    samples = LINE.samples.copy()
    samples[30, 50] = np.nan
    (clseis.folder / "nan").write_bytes(Survey(samples, LINE.words).segy())
    (clseis.folder / "gap").write_bytes(LINE.take(np.arange(len(samples)) != 30).segy())
    assert "nan, trace 31: sample 51" in clseis(job, "nan", *JOBS[job], "-o", "x.sgy", status=1).stderr
    assert segy.agreement_db(result(clseis, job, "nan", "--skip-bad-traces"), result(clseis, job, "gap")) > 100
