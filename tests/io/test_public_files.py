"""Files from other programs and from the field."""

import csv
import json

import pytest
from support import segy

pytestmark = pytest.mark.shared
CAUSES = {"Format4": "fixed point", "broken": "cut off", "File010690": "cut off", "oz16": "CRLF"}


def check_row(clseis, path, row):
    run = clseis("info", path, "--json", status=1 if row["verdict"] == "refuse" else 0)
    if row["verdict"] == "refuse":
        assert path.name in run.stderr
        assert next(cause for name, cause in CAUSES.items() if name in path.name) in run.stderr
        return
    facts = json.loads(run.stdout)
    assert (facts["traces"], facts["samples"]) == (int(row["traces"]), int(row["samples"]))
    assert facts["interval_us"] == (None if row["interval_us"] == "unknown" else int(row["interval_us"]))
    assert facts["files"][0]["byte_order"] == row["byte_order"]
    assert (facts["files"][0]["type"] == "SU") == (row["format"] == "SU")
    if row["verdict"] == "empty":
        assert "no traces" in run.stderr
        return
    peak = pytest.approx(float(row["max_abs"]), rel=2**-23, abs=0)  # the samples become floats
    assert facts["max_abs"] == peak
    assert ("--dt" in run.stderr) == (row["verdict"] == "interval")

    clseis("convert", path, "-o", "copy.sgy", *(["--dt", 0.005] if row["verdict"] == "interval" else []))
    if facts["samples"] > 32767:
        return  # segyio 1.8 takes the count as signed, and aborts
    copy = segy.read("copy.sgy")
    assert abs(copy.samples).max() == peak
    assert round(1e6 * copy.dt) == (5000 if row["verdict"] == "interval" else facts["interval_us"])


def test_every_public_file_gets_its_verdict(clseis, shared_data):
    with open(shared_data / "formats" / "expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        print(row["file"])  # shown when it fails
        check_row(clseis, shared_data / "formats" / row["file"], row)


def test_a_file_damaged_in_text_mode_is_recovered_whole(clseis, shared_data):
    facts = json.loads(clseis("info", shared_data / "formats/su/oz16.su", "--whole-traces", "--json").stdout)
    assert (facts["traces"], facts["ranges"]["channel"]) == (46, [3, 48])


@pytest.mark.parametrize(
    "name, key, value",
    [
        ("land_line.su", "shots", 18),
        ("viking_cmp.su", "max_fold", 60),
        ("gom_cdp_nmo.su", "max_fold", 92),
        ("deep_water_shot.su", "live_traces", 85),
        ("alaska_stack.sgy", "bins", 534),
    ],
)
def test_field_data_open_without_options(clseis, shared_data, name, key, value):
    run = clseis("info", shared_data / "field" / name, "--json")
    assert json.loads(run.stdout)[key] == value and "--sample-format" not in run.stderr
