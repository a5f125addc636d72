import pytest

from tempcast.plugin import registry


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a module a plugin, as installing its package would."""

    def install(module):
        about = tmp_path / "site" / f"{module.replace('.', '_')}-1.0.dist-info"
        about.mkdir(parents=True)
        (about / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text(f"[tempcast]\n{module} = {module}\n")
        monkeypatch.syspath_prepend(about.parent)
        registry.installed.cache_clear()
        return about.parent

    yield install
    registry.installed.cache_clear()
    registry.code_of.cache_clear()
