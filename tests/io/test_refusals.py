"""A file that cannot be read rightly is refused by name, with the value and the remedy."""

from dataclasses import replace

import numpy as np
import pytest
from kinds import LINE, NO_COORDINATES, REV_1, REV_2, Survey, geometry_table, line

LONG = line(stations=30, length=700)
ONE_NAN = replace(LINE, samples=np.where(np.arange(144 * 96).reshape(144, 96) == 6 * 96 + 2, np.nan, 1))
REFUSED = {
    "empty": (b"", "is empty"),
    "headers only": (LINE.segy()[:3600], "holds no traces"),
    "prose": (b"time velocity\r\n" * 500, "neither SEG-Y nor SU"),
    "noise": (np.random.default_rng(3).bytes(9000), "neither SEG-Y nor SU"),
    "cut file header": (LINE.segy()[:3400], "cut off within"),
    "cut extended texts": (LINE.segy(texts=["A", "B"])[:9000], "cut off within"),
    "endless extended texts": (LINE.segy(texts=["A"], binary={(3505, "i2"): -1}), "limit of 10000"),
    "cut segy": (LINE.segy()[:-10], "last trace, 144, is partial, with 614 of its 624 bytes"),
    "cut su": (LINE.su()[:-500], "--whole-traces"),
    "cut long su": (LONG.su()[:-500], "last trace, 900,"),
    "crlf": (LINE.su().replace(b"\n", b"\r\n"), "CRLF"),
    "crlf in the text": (LINE.segy(text="C 1\n" * 40, encoding="ascii").replace(b"\n", b"\r\n"), "CRLF"),
    "two lengths": (LINE.su() + line(length=50).su(), "trace 145"),
    "fixed point": (LINE.segy(binary={(3225, "i2"): 4}), "format 4 (fixed point with gain"),
    "no format": (LINE.segy(binary={(3225, "i2"): 0}), "--sample-format"),
    "no count": (LINE.but(ns=0).segy(binary={(3221, "u2"): 0}), "--trace-samples"),
    "huge count": (
        LINE.but(ns=0).segy(binary=REV_2 | {(3221, "u2"): 0, (3269, "u4"): 2**31}),
        "1 to 1000000",
    ),
    "no interval": (LINE.but(dt=0).su(), "give --dt"),
    "two intervals": (LINE.but(dt=2000).segy(), "4000 us and the trace headers 2000 us"),
    "changing interval": (
        LINE.but(dt=np.where(np.arange(144) < 99, 4000, 2000)).su(),
        "trace 100: its sample",
    ),
    "nan": (ONE_NAN.segy(), "trace 7: sample 3 is NaN; give --skip-bad-traces"),
    "beyond float": (Survey(np.full((1, 4), 1e60), {}).segy(code=1), "trace 1: sample 1 is infinite"),
}


@pytest.mark.parametrize("case", REFUSED)
@pytest.mark.parametrize("piped", [False, True])
def test_a_bad_file_is_refused_and_the_older_output_stays(clseis, case, piped):
    data, words = REFUSED[case]
    (clseis.folder / "bad file").write_bytes(data)
    (clseis.folder / "out.su").write_text("older")
    run = clseis("convert", "-" if piped else "bad file", "-o", "out.su", input=data, status=1)
    assert words in run.stderr and ("standard input" if piped else "bad file") in run.stderr
    assert (clseis.folder / "out.su").read_text() == "older"


@pytest.mark.parametrize(
    "other, words",
    [
        (line(length=50).su(), "b has 50 samples per trace"),
        (replace(LINE, dt_us=2000).su(), "b has a sample interval of 0.002 s"),
        (LINE.but(dt=0).su(), "b: the sample interval is unknown"),
        (LINE.segy(binary={(3255, "i2"): 2}), "b is in feet"),
        (ONE_NAN.su(), "b, trace 7:"),
    ],
    ids=["length", "interval", "no interval", "unit", "nan"],
)
def test_the_file_that_spoils_a_survey_is_named(clseis, other, words):
    (clseis.folder / "a").write_bytes(LINE.segy(binary={(3255, "i2"): 1}))
    (clseis.folder / "b").write_bytes(other)
    assert words in clseis("convert", "a", "b", "-o", "out.su", status=1).stderr


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda table: table.replace(b"FFID", b"Line"), "xy.csv has no column headed shot"),
        (
            lambda table: table.replace(b"40,0;3;0,0;1\r\n", b""),
            "trace 3: xy.csv has no row for shot 1, channel 3",
        ),
        (lambda table: table + b"7,0;1;0,0;1\r\n", "shot 1, channel 1 is given two positions"),
    ],
    ids=["column", "row", "twice"],
)
def test_a_faulty_geometry_table_is_refused(clseis, change, words):
    (clseis.folder / "in").write_bytes(NO_COORDINATES.segy())
    (clseis.folder / "xy.csv").write_bytes(change(geometry_table(LINE)))
    assert words in clseis("convert", "in", "--geometry", "xy.csv", "-o", "out.su", status=1).stderr


@pytest.mark.parametrize(
    "changes, words",
    [
        ("sx", "NAME=BYTE:TYPE"),
        ("east=73", "sx sy gx gy"),
        ("sx=239:i4", "1 to 240"),
        ("sx=73:q", '"q" is no type'),
    ],
)
def test_wrong_header_words_are_a_wrong_call(clseis, changes, words):
    assert words in clseis("info", "-", "--header-words", changes, input=LINE.su(), status=2).stderr


@pytest.mark.parametrize(
    "data, options, words",
    [
        (LINE.su(), ["--coordinate-scale", 1e8], "trace 3: gx of 4000000000 does not fit header bytes 81-84"),
        (LINE.su(), ["--dt", 0.07], "0.07 s does not fit"),
        (LINE.su(), ["--dt", 0.0000625], "whole microseconds"),
        (LINE.but(delrt=1005, scalti=-10).segy(binary=REV_1), [], "not 100.5; write SEG-Y"),
        (LINE.but(delrt=5000, scalti=10).segy(binary=REV_1), [], "not 50000; write SEG-Y"),
        (
            Survey(np.ones((1, 70000)), {}).su(),
            ["--trace-samples", 70000],
            "70000 samples per trace do not fit",
        ),
    ],
    ids=["coordinate", "long interval", "fine interval", "fine start", "late start", "samples"],
)
def test_a_value_that_overflows_its_word_is_never_written(clseis, data, options, words):
    assert words in clseis("convert", "-", "-o", "out.su", *options, input=data, status=1).stderr
    assert not (clseis.folder / "out.su").exists()
