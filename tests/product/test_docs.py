"""The commands that the documents and the help show."""

import os
import re
import shlex
import subprocess

import pytest
from support.program import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SETS_UP = re.compile(r"(git|cd|cmake|cpack|pip|sudo|mpirun|\.ci/run|\./bootstrap\.sh (test|build))\b")


def command_lines(page, languages):
    blocks = re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return "".join(blocks).replace("\\\n", "").splitlines()


def check_flags(clseis, lines):
    """A closing --help stops the program once it has checked the flags and values before it."""
    for line in lines:
        for call in re.findall(r"(?:^|[ /])clseis ([a-z][^|;&<>#]*)", line):
            clseis(*shlex.split(call), "--help")


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_a_newcomer_can_follow_the_page(clseis, page):
    lines = [line for line in command_lines(ROOT / page, "sh") if not SETS_UP.match(line)]
    script = "\n".join(lines).replace("./bootstrap.sh demo", "clseis demo")
    os.symlink(BUILD, "build")
    subprocess.run(
        ["bash", "-exo", "pipefail", "-c", script],
        env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"},
        check=True,
    )
    assert list(clseis.folder.rglob("*.png"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_commands_have_valid_flags_and_links_lead_somewhere(clseis, page):
    check_flags(clseis, command_lines(page, "sh|bash"))
    for target in re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_every_command_has_valid_examples_in_its_help(clseis):
    for command in re.findall(r"^  (\w+)", clseis("--help").stdout, re.MULTILINE):
        examples = clseis(command, "--help").stdout.split("Examples:\n")[1].splitlines()
        assert any(f"clseis {command}" in line for line in examples)
        check_flags(clseis, examples)
