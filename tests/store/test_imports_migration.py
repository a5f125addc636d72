"""What importing remembered in format 1 still counts."""

import json
import shutil
from pathlib import Path

import pytest

from tests.loggers import query
from tests.tables import write

LAYOUT = "967d88a70aa3e1b9"  # format 1's name for the header below
LOGGED = "Time,Probe\n01/02/2024 07:00,{}\n"


@pytest.fixture
def memo(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format_1.zip", tmp_path)
    query("DELETE FROM memos")
    return lambda topic, content: query(f"INSERT INTO memos VALUES (1, '{topic}', '{json.dumps(content)}')")


def test_answers_settle_the_next_file(cli, memo):
    answers = {"tz": "-05:00", "dates": "dmy", "station": None, "columns": {"t2m": "Probe"}, "units": {"t2m": "degF"}}
    memo("import", {"sheet": "east", LAYOUT: answers})
    cli("sites")
    assert query("SELECT sheet FROM layouts") == [("east",)]
    cli("import", write(LOGGED.format(41)))
    assert query("SELECT time, t2m FROM hourly_history ORDER BY time DESC LIMIT 1") == [("2024-02-01T12:00:00Z", 5)]


def test_a_watched_file_is_not_imported_again(cli, memo, time_machine):
    time_machine.move_to("2024-01-18T06:40Z")
    path = write("time,t2m\n2024-01-18T06:00Z,-3.125\n").resolve()
    memo("watched files", {str(path): [path.stat().st_mtime_ns, path.stat().st_size]})
    cli("sites", "watch", path)
    cli("daily", "--offline", "--no-pages")
    assert not query("SELECT * FROM history WHERE t2m = -3.125")
