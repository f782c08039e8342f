import pytest

from tests.runners.bench import Bench
from tests.support.model import ScriptedModel


@pytest.fixture
async def bench(backend, tmp_path, monkeypatch):
    async with ScriptedModel() as model:
        bench = Bench(backend, model, tmp_path.resolve(), monkeypatch)
        yield bench
        await bench.runner.close()
