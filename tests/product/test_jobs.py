"""What the two long jobs share: pipes, reports, parameter files and ranks."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import segy
from support.program import BUILD, require_mpi

EPSI = ["epsi", "--iterations", 4]
PSTM = ["pstm", "--velocity", 1500, "--batch", 16]


def read_json(path):
    return json.loads(Path(path).read_text())


def test_a_pipe_between_the_jobs_gives_the_same_image_as_a_file(clseis, shots):
    clseis(*EPSI, shots, "-o", "primaries.sgy")
    clseis(*PSTM, "primaries.sgy", "-o", "from_file.sgy")
    with clseis.start(*EPSI, shots, "-o", "-") as first:
        clseis(*PSTM, "-", "-o", "from_pipe.sgy", stdin=first.stdout)
    assert first.returncode == 0
    np.testing.assert_array_equal(segy.read("from_pipe.sgy").samples, segy.read("from_file.sgy").samples)


@pytest.mark.parametrize("job", [EPSI, [*PSTM, "--max-dip", 47.3, "--bin", 12.5]], ids=["epsi", "pstm"])
def test_a_report_given_back_repeats_the_run_to_the_byte(clseis, shots, job):
    clseis(*job, shots, "-o", "first.sgy", "--report", "first.json")
    clseis(job[0], "--params", "first.json", "-o", "second.sgy", "--report", "second.json")
    assert Path("second.sgy").read_bytes() == Path("first.sgy").read_bytes()
    first, second = read_json("first.json"), read_json("second.json")
    assert second["options"] == first["options"] | {"output": "second.sgy"}
    assert second["inputs"] == first["inputs"]


def test_the_records_of_a_run_say_what_went_in_and_where_it_ran(clseis, shots):
    name = 'lígne "7".sgy'
    shutil.copy(shots, name)
    Path("picks.txt").write_text("0 1500\n1 1800\n")
    clseis(
        "pstm",
        name,
        "-o",
        "image.sgy",
        "--velocity",
        "picks.txt",
        "--report",
        "run.json",
        "--trace",
        "trace.json",
    )
    report = read_json("run.json")
    assert clseis("--version").stdout == f"clseis {report['version']}\n"
    assert report["options"]["rays"] == "curved"
    assert report["inputs"][0]["path"] == name and report["inputs"][0]["bytes"] == os.path.getsize(name)
    assert report["inputs"][0]["hash"] != report["option_hashes"]["velocity"]
    device = report["devices"][0]
    assert device["name"] == json.loads(clseis("devices", "--json").stdout)[device["number"]]["name"]
    assert device["peak_bytes"] >= segy.read("image.sgy").samples.nbytes
    assert any(event["ph"] == "X" for event in read_json("trace.json")["traceEvents"])
    assert "--velocity=picks.txt" in segy.read("image.sgy").text


def test_a_file_name_that_is_not_utf8_still_gives_a_valid_report(clseis, shots):
    name = os.fsdecode(b"l\xedgne.sgy")
    shutil.copy(shots, name)
    clseis(*PSTM, name, "-o", name + ".su", "--dry-run", "--report", "plan.json")
    report = read_json("plan.json")
    assert report["inputs"][0]["path"] == "l?gne.sgy" and report["options"]["output"] == "l?gne.sgy.su"


@pytest.mark.parametrize("job", [EPSI, PSTM], ids=["epsi", "pstm"])
def test_a_dry_run_states_its_plan_and_writes_only_the_report(clseis, shots, job):
    arguments = [*job, shots, "-o", "out.sgy", "--checkpoint", "state", "--report", "plan.json", "--dry-run"]
    assert "256 " in clseis(*arguments).stderr
    assert os.listdir() == ["plan.json"] and read_json("plan.json")["dry_run"]
    assert "256 " not in clseis(*arguments, "--quiet").stderr


@pytest.mark.parametrize("job", [EPSI, PSTM], ids=["epsi", "pstm"])
def test_two_ranks_share_one_job_and_one_of_them_talks(clseis, shots, job):
    first_note = clseis(*job, shots, "-o", "alone.sgy").stderr.splitlines()[0]
    messages = clseis(*job, shots, "-o", "shared.sgy", "--report", "run.json", "--checkpoint", "state", ranks=2).stderr
    assert segy.agreement_db(segy.read("shared.sgy").samples, segy.read("alone.sgy").samples) >= 50  # rounding
    assert messages.count(first_note) == 1
    report = read_json("run.json")
    for devices in (report["devices"], report["findings"]["devices"]):
        assert [device["rank"] for device in devices] == [0, 1]
    assert sorted(os.listdir()) == ["alone.sgy", "run.json", "shared.sgy"]


@pytest.mark.parametrize(
    ("on_last_rank", "status", "words"),
    [
        (["--device", 63], 2, "rank 2: "),
        (["--max-dip", 100], 2, 'not "100"'),
        (["--max-dip", 10], 2, "rank 2: its input or options differ"),
        (["missing.sgy"], 1, "missing.sgy"),
        (["-"], 2, "standard input (-) cannot be used with 3 ranks"),
        (["-o", "-"], 2, "standard output (-) cannot be used with 3 ranks"),
    ],
)
def test_an_error_on_one_rank_ends_all_with_one_message(clseis, shots, on_last_rank, status, words):
    job = [*PSTM, shots, "-o", "out.sgy"]
    messages = clseis(*job, ":", "-n", 1, clseis.path, *job, *on_last_rank, ranks=2, status=status).stderr
    errors = [line for line in messages.splitlines() if line.startswith("clseis pstm: ")]
    assert len(errors) == 1 and words in errors[0]
    assert not os.listdir()


def test_a_checkpoint_from_other_options_or_input_is_refused_by_name(clseis, shots):
    Path("picks.txt").write_text("0 1500\n1 1800\n")
    job = [
        "pstm",
        shots,
        "--velocity",
        "picks.txt",
        "--checkpoint",
        "state",
        "--checkpoint-every",
        0,
        "--batch",
        64,
    ]
    clseis(*job, "-o", "/dev/full", status=1)  # fails last of all, and so leaves its checkpoint
    assert "--max-dip" in clseis(*job, "-o", "out.sgy", "--max-dip", 40, status=1).stderr
    Path("picks.txt").write_text("0 1500\n1 1900\n")
    assert "--velocity" in clseis(*job, "-o", "out.sgy", status=1).stderr
    Path("moved.txt").write_text("0 1500\n1 1800\n")
    assert "resuming from state" in clseis(*job, "-o", "out.sgy", "--velocity", "moved.txt", "--batch", 16).stderr
    assert not Path("state").exists()


def test_without_its_mpi_module_the_program_says_so_under_mpirun(clseis, shots):
    require_mpi()
    shutil.copy(BUILD / "libclseis.so.0", ".")
    result = clseis(*PSTM, shots, "-o", "out.sgy", ranks=2, status=1, env={"LD_LIBRARY_PATH": clseis.folder})
    assert result.stderr.count("no MPI support") == 1
