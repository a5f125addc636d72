import json
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path

import jinja2
import pytest
import yaml

EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.usefixtures("orchard")


def test_the_home_assistant_templates_read_the_json(cli, now):
    cli("daily", "--offline", "--no-pages")
    document = json.loads(Path("store-reports/orchard.json").read_text())
    low, frost = (
        each["sensor"] for each in yaml.safe_load((EXAMPLES / "home-assistant.yaml").read_bytes())["command_line"]
    )

    def render(text):
        template = jinja2.Template(text, undefined=jinja2.StrictUndefined)
        return template.render(value_json=document, as_datetime=datetime.fromisoformat, now=lambda: datetime.now(UTC))

    lows = [peak for peak in document["extremes"] if peak["kind"] == "low"]
    assert float(render(low["value_template"])) == lows[0]["t2m"]
    assert float(render(frost["value_template"])) == round(100 * max(peak["chance"] for peak in lows))
    assert set(low["json_attributes"]) <= set(document) and render(low["availability"]) == "True"
    now.shift(timedelta(2))
    assert render(frost["availability"]) == "False"


def test_the_crontab_lines_run(cli, tmp_path, monkeypatch):
    def here(name):
        text = (EXAMPLES / "cron" / name).read_text()
        return text.replace("/etc/tempcast", str(tmp_path)).replace("/var/lib/tempcast", str(tmp_path))

    Path("config.toml").write_text(here("config.toml"))
    for line in here("crontab").splitlines():
        if line[:1] in tuple("0123456789*"):
            words = shlex.split(line.removesuffix(" >/dev/null"))[6:]
            cli(*words, *["--offline"] * (words[0] in ("daily", "hourly")))
    assert Path("latest.csv").read_text().startswith("site,model") and Path("reports/orchard.html").exists()
