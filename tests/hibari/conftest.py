import pytest

from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine


@pytest.fixture(scope="package")
def heart(cache_dir):
    return load_engine("heart", EngineSettings(cache_dir))
