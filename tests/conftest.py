import json

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("harness")

from harness import CHECKOUT, Repo  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path)


@pytest.fixture
def folder(tmp_path):
    """No repository and no project."""
    return Repo(tmp_path, tmp_path)


@pytest.fixture
def drafted(repo):
    repo.clear("brief", "start", "--quick", "Fix the app")
    return repo


@pytest.fixture
def running(repo):
    repo.start()
    return repo


@pytest.fixture
def verified(running):
    running.fix()
    running.clear("verify")
    return running


@pytest.fixture
def outside_vectors():
    vectors = CHECKOUT.parent / "shared" / "vectors"
    if not vectors.is_dir():
        pytest.skip("the outside test vectors are not beside this checkout")
    return vectors


@pytest.fixture
def reference(outside_vectors):
    return lambda name: json.loads((outside_vectors / "reference" / f"{name}.json").read_text())
