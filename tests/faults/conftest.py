import random
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.e2e.clients import eventually, write
from tests.faults.support import ADDON, SEED
from tests.install.support import snapshot
from tests.wiki.fake_wiki import FakeWiki


@pytest.fixture
def chance(request):
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def site(monkeypatch):
    with FakeWiki() as fake:
        monkeypatch.setenv("TOOLGUN_WIKI_URL", fake.url)
        yield fake


@pytest.fixture
async def addon(tmp_path, toolgun_home):
    """Afterwards its files are as before, no process is left, and none has logged an exception."""

    def left():
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if any(Path(process.cwd()).is_relative_to(it) for it in (root, toolgun_home)):
                    yield process

    root = write(tmp_path / "addon", ADDON)
    before = snapshot(root)
    yield root
    with suppress(TimeoutError):
        await eventually(lambda: not any(left()), every=0.2)
    assert [process.cmdline() for process in left()] == []
    assert snapshot(root) == before
    for log in toolgun_home.glob("processes/*.log"):
        assert "Traceback" not in (text := log.read_text("utf-8", "replace")), text[-3000:]
