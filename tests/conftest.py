from pathlib import Path

import pytest
from hypothesis import settings

from boundlib.estimator.estimate import Estimate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets that may not be shipped."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def every_interval_holds_its_value():
    made = Estimate.__post_init__

    def checked(estimate):
        made(estimate)
        assert estimate.low - 1e-7 <= estimate.value <= estimate.high + 1e-7, vars(estimate)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Estimate, "__post_init__", checked)
        yield
