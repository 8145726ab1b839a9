import pytest

from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword_bench.kokoro_published import PublishedKokoro


@pytest.fixture(scope="session")
def engine(packs, cache_dir):
    return load_engine("af_heart", EngineSettings(cache_dir))


@pytest.fixture(scope="session")
def exact(packs, cache_dir):
    return load_engine("af_heart", EngineSettings(cache_dir, exact=True))


@pytest.fixture(scope="session")
def published(cache_dir):
    return PublishedKokoro(cache_dir)
