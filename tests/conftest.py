import pytest
from hypothesis import settings

from firstword.errors import FirstwordError
from firstword.settings import default_cache_dir
from firstword_bench.kokoro_voices import obtain
from tests.servers import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cache_dir():
    """The user's own, so that voices are downloaded and prepared once and not on every run."""
    return default_cache_dir()


@pytest.fixture(scope="session")
def packs(cache_dir):
    """Two Kokoro voices with a shipped predictor, and one without."""
    try:
        found = obtain(["af_heart", "bm_george", "af_sky"], cache_dir)
    except FirstwordError as error:
        if "install npm" not in str(error):
            raise
        pytest.skip(str(error))
    return {pack.name: pack for pack in found}


@pytest.fixture(scope="session")
def server():
    """The default voice with default settings, but no phrase cache. Tests share it."""
    with Server("--cache-mb", "0") as running:
        yield running
