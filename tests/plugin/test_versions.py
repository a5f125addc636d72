import json

import pytest

from tempcast.core.clock import iso
from tempcast.plugin import registry
from tempcast.store import versions
from tempcast.testing.weather import START


@pytest.fixture(autouse=True)
def faulty(install, stock):
    install("tests.plugin.faulty")
    stock(days=120, guided=False)


def live(workspace, model="level"):
    return versions.newest(workspace.db, workspace.site(), model)


def test_an_update_continues_from_the_stored_version_and_forecasts_name_it(cli, workspace):
    cli("train", "--model", "level", "--until", iso(START + 100 * 24), "--set", "offset=0.5")
    first = live(workspace)
    cli("train", "--model", "level", "--update")
    second = live(workspace)
    assert (first.last, second.last, second.options) == (START + 100 * 24, START + 120 * 24 - 1, {"offset": "0.5"})
    assert versions.load(workspace.db, second).states["level"].facts == {"updates": 1}
    [hour, *_] = json.loads(cli("forecast", "--model", "level", "--at", "last", "--format", "json").stdout)
    assert hour["version"] == second.id != first.id


def test_a_clearly_worse_update_does_not_replace_the_current_version(cli, workspace):
    cli("train", "--model", "level")
    good = live(workspace)
    assert "stays in use" in cli("train", "--model", "level", "--update", "--set", "offset=9", code=1).stderr
    assert live(workspace) == good
    cli("forecast", "--model", "level", "--at", "last")
    cli("train", "--model", "level", "--update", "--set", "offset=9", "--force")
    assert live(workspace).rmse > 8


def test_a_lucky_score_on_a_short_history_does_not_bar_later_versions(cli, workspace):
    cli("train", "--model", "local", "--until", iso(START + 20 * 24))
    workspace.db.execute("UPDATE versions SET rmse = 0.1")
    cli("train", "--model", "local", "--update")
    assert live(workspace, "local").last == START + 120 * 24 - 1


def test_a_model_that_fails_is_not_saved_and_stops_no_other(cli, workspace):
    assert "missing cannot be loaded" in cli("train", "--model", "missing", code=1).stderr
    assert "diverged" in cli("train", "--model", "diverging", "--model", "level", code=1).stderr
    assert [version.model for version in versions.current(workspace.db, workspace.site())] == ["level"]


def test_edited_code_never_runs_on_old_weights(cli, install):
    source = install("edited") / "edited.py"
    source.write_text(
        "from tests.plugin.faulty import Level, ModelSpec, hookimpl\n"
        "@hookimpl\ndef register_models(register): register(ModelSpec('mine', '', 'edited:Level'))\n"
    )
    cli("train", "--model", "mine")
    assert "Training" not in cli("forecast", "--model", "mine", "--at", "last").stderr
    source.write_text(source.read_text() + "# edited\n")
    registry.code_of.cache_clear()
    assert "Training" in cli("forecast", "--model", "mine", "--at", "last").stderr


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("crashing", "raise ImportError('no such thing')"),
        ("usurping", "@hookimpl\ndef register_models(register): register(ModelSpec('auto', 'mine', 'x:y'))"),
        ("scripting", "@hookimpl\ndef register_models(register): register(ModelSpec('<script>', 'mine', 'x:y'))"),
    ],
)
def test_a_broken_plugin_is_reported_and_the_rest_work(cli, install, module, source):
    (install(module) / f"{module}.py").write_text(f"from tempcast.plugin import *\n{source}\n")
    listed = cli("models")
    assert f"The plugin {module} ({module}) is broken" in listed.stderr
    assert "mine" not in listed.stdout
    cli("forecast", "--at", "last")
