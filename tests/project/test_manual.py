"""The manual's commands and examples, run against the stand-ins."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tempcast.cli.app import app
from tempcast.settings import Settings
from tempcast.testing.weather import made_up_record, write_tables

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("tempcast "))
    return [shlex.split(line, comments=True)[1:] for line in lines]


def test_the_first_pages_run_in_order(open_meteo, iem, travel, cli, monkeypatch):
    monkeypatch.setenv("TEMPCAST_GUIDANCE_MODELS", "ncep_gfs_global")
    cli("fetch", "--lat", 38, "--lon", 114.5, "--from", "2025-11-20")
    started = ROOT / "docs" / "getting-started.md"
    for page in (ROOT / "README.md", started, ROOT / "docs" / "verification.md", ROOT / "docs" / "models.md"):
        for arguments in commands(page):
            cli(*arguments)
    results = {}
    exec(blocks(started, "python")[0], results)
    assert len(results["hours"]) == 24
    assert set(results["nights"].query("kind == 'low'").threshold) == {-2}
    assert "season" in set(results["scores"].by)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_documented_command_parses_and_every_link_leads_somewhere(page, cli):
    for arguments in commands(page):
        cli(*arguments, "--help")
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_every_command_and_setting_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert not [command.name for command in app.registered_commands if f" {command.name}" not in manual]
    assert not [name for name in Settings.model_fields.keys() - {"config"} if f"`{name}`" not in manual]


def test_the_python_example_runs(tmp_path):
    history, _ = write_tables(made_up_record(60), tmp_path)
    script = ROOT / "examples" / "compare_models.py"
    printed = subprocess.run([sys.executable, script, history, "50", "0"], capture_output=True, text=True, check=True)
    auto, persistence = (float(line.split()[-1]) for line in printed.stdout.splitlines()[-2:])
    assert auto < persistence
