import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

SHARED = Path(__file__).parents[2] / "shared"


def require(present, reason):
    """Skip a test whose outside needs are not met, except in CI, where all must run."""
    if not present:
        (pytest.fail if os.environ.get("THEMAFIT_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    require(SHARED.is_dir(), "needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THEMAFIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("THEMAFIT_DATA", str(tmp_path_factory.mktemp("data")))
        yield
