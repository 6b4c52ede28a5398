"""What is written holds what was read, and no failure loses anything."""

import os
import resource
import signal
import stat
import subprocess

import numpy as np
import pytest
import segyio
from kinds import LINE, REV_1, converted, line
from support import segy

LONG = line(stations=30, length=700).su()  # longer than any buffer on its way


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("output", ["out.sgy", "out.su"])
def test_segyio_finds_every_header_word_unchanged(clseis, output):
    rng = np.random.default_rng(4)
    segy.write("in.sgy", rng.normal(size=(5, 30)), 0.002)
    with segyio.open("in.sgy", "r+", ignore_geometry=True) as file:
        left_out = {segyio.su.ns, segyio.su.dt, segyio.su.trid, segyio.TraceField.ScalarTraceHeader}
        left_out.add(segyio.su.swdep)  # segyio 1.8 takes this word to have two bytes, not four
        for header in file.header:
            header.update({word: int(rng.integers(1, 30000)) for word in header if word not in left_out})
    clseis("convert", "in.sgy", "-o", output)
    original, copy = segy.read("in.sgy"), segy.read(output)
    assert copy.headers == original.headers and np.array_equal(copy.samples, original.samples)


def test_segy_is_revision_1_with_its_axis_in_both_headers(clseis):
    copy = converted(clseis, LINE.but(ns=0, dt=0).segy("<", 3, binary={(3205, "i4"): 77, (3255, "i2"): 2}))
    assert (copy["ns"] == 96).all() and (copy["dt"] == 4000).all()
    with segyio.open("out.sgy", ignore_geometry=True) as file:
        assert [file.bin[byte] for byte in (3205, 3217, 3221, 3225, 3255, 3501)] == [77, 4000, 96, 5, 2, 256]


@pytest.mark.parametrize("cards", [1, 40])
def test_the_text_header_keeps_its_text_and_gains_the_history(clseis, cards):
    (clseis.folder / "s\N{LATIN SMALL LETTER O WITH STROKE}r\n.sgy").write_bytes(
        LINE.segy(text="C   CLIENT".ljust(80) * cards)
    )
    clseis("convert", *clseis.folder.glob("s*"), "-o", "out.sgy")
    text = segy.read("out.sgy").text
    assert text.startswith("C   CLIENT") and "convert" in text and text.isascii() and text.isprintable()


def test_su_gets_times_in_plain_milliseconds(clseis):
    copy = converted(clseis, LINE.but(delrt=1000, mute=2500, scalti=-10).segy(binary=REV_1), output="out.su")
    assert (copy["delrt"] == 100).all() and (copy["mute"] == 250).all()


def test_su_to_su_keeps_the_plot_axes(clseis):
    data = LINE.but({(181, "f4"): 0.004, (189, "f4"): 20.0, (215, "i2"): 10}, delrt=4).su("=")
    assert clseis("convert", "-", "-o", "-", input=data, binary=True).stdout == data


def test_new_elevations_leave_the_depths_that_share_their_scalar(clseis):
    (clseis.folder / "xy.txt").write_text("shot channel sx gx selev gelev\n1 1 0.5 12.25 100.25 99.5\n")
    copy = converted(clseis, LINE.take([0]).but(sdepth=6, scalel=1).su(), "--geometry", "xy.txt")
    assert [copy[word][0] / -copy["scalel"][0] for word in ("selev", "gelev", "sdepth")] == [100.25, 99.5, 6]
    assert (copy.scaled("gx")[0], copy["offset"][0]) == (12.25, 12)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_leaves_only_the_older_output(clseis, number):
    (clseis.folder / "out.sgy").write_text("older")
    with clseis.start("convert", "-", "-o", "out.sgy", stdin=subprocess.PIPE) as process:
        process.stdin.write(LONG)  # returns only when most of it has been converted
        process.stdin.flush()
        process.send_signal(number)
        process.communicate(LONG)
    assert process.returncode in (-number, 128 + number)
    assert names_in(clseis.folder) == ["out.sgy"] and (clseis.folder / "out.sgy").read_text() == "older"


def test_a_full_disk_leaves_only_the_older_output(clseis):
    (clseis.folder / "out.sgy").write_text("older")
    limit = resource.RLIMIT_FSIZE
    run = clseis(
        "convert",
        "-",
        "-o",
        "out.sgy",
        input=LONG,
        status=1,
        preexec_fn=lambda: resource.setrlimit(limit, (10**6, 10**6)),
    )
    assert "cannot write out.sgy" in run.stderr
    assert names_in(clseis.folder) == ["out.sgy"] and (clseis.folder / "out.sgy").read_text() == "older"


def test_a_closed_pipe_is_an_error(clseis):
    reader, writer = os.pipe()
    os.close(reader)
    run = clseis("convert", "-", "-o", "-", input=LONG, stdout=writer, status=None)
    os.close(writer)
    assert run.returncode != 0 and "cannot write standard output" in run.stderr


@pytest.mark.parametrize("alias", [None, os.link, os.symlink])
def test_an_output_that_is_also_an_input_is_refused(clseis, alias):
    (clseis.folder / "in.su").write_bytes(LINE.su())
    if alias:
        alias("in.su", "out.su")
    assert "in.su" in clseis("convert", "in.su", "-o", "out.su" if alias else "./in.su", status=2).stderr
    assert (clseis.folder / "in.su").read_bytes() == LINE.su()


@pytest.mark.parametrize("output", ["absent/out.sgy", ".", "absent/"])
def test_an_unwritable_output_fails_before_the_input_is_read(clseis, output):
    assert f"cannot write {output}" in clseis("convert", "-", "-o", output, status=1).stderr


@pytest.mark.parametrize("exists", [False, True])
def test_an_output_is_written_through_a_link_and_keeps_its_permissions(clseis, exists):
    target = clseis.folder / "store" / "real.su"
    target.parent.mkdir()
    if exists:
        target.touch(0o600)
    os.symlink("store/real.su", "out.su")
    clseis("convert", "-", "-o", "out.su", input=LINE.su(), umask=0o022)
    assert os.path.islink("out.su") and target.read_bytes() == LINE.su("=")
    assert stat.S_IMODE(target.stat().st_mode) == (0o600 if exists else 0o644)


def test_a_named_pipe_is_written_in_place(clseis):
    (clseis.folder / "in").write_bytes(LINE.segy())
    os.mkfifo("out.su")
    with clseis.start("convert", "in", "-o", "out.su") as process:
        assert (clseis.folder / "out.su").read_bytes() == LINE.su("=")
    assert process.returncode == 0 and stat.S_ISFIFO(os.stat("out.su").st_mode)
