import pytest
import time_machine

from tests.loggers import NOW, add_site


@pytest.fixture
def now():
    with time_machine.travel(NOW.timestamp(), tick=False) as traveller:
        yield traveller


@pytest.fixture
def orchard(now, cli, shared):
    add_site(cli, shared)
