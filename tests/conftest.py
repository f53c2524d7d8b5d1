import json
import os

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("harness")

from faults import bound_by_permissions  # noqa: E402
from harness import CHECKOUT, Repo  # noqa: E402
from machine import Machine, install_program, require_hosts  # noqa: E402
from prepared import drafted_task, new_project, running_task, verified_task  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SLOW_MARKERS = ("browser", "hosts", "limits", "mcp", "network", "runner", "sweep")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out the tests marked {', '.join(SLOW_MARKERS)}")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests also wait: for hosts, terminals, timeouts and the disk."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) + 1


def is_slow(item):
    return any(map(item.get_closest_marker, SLOW_MARKERS))


def pytest_collection_modifyitems(config, items):
    slow, quick = [item for item in items if is_slow(item)], [item for item in items if not is_slow(item)]
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=slow)
        items[:] = quick
    else:
        # A long test that started last would keep the run going with one worker.
        items[:] = slow + quick


@pytest.fixture
def repo(tmp_path):
    return new_project(tmp_path)


@pytest.fixture
def folder(tmp_path):
    """No repository and no project."""
    return Repo(tmp_path, tmp_path)


@pytest.fixture
def drafted(tmp_path):
    return drafted_task(tmp_path)


@pytest.fixture
def running(tmp_path):
    return running_task(tmp_path)


@pytest.fixture
def verified(tmp_path):
    return verified_task(tmp_path)


@pytest.fixture
def real_starts(monkeypatch):
    """Every command starts the installed program, where the warm process would otherwise run it."""
    monkeypatch.setattr(Repo, "starts_afresh", True)


@pytest.fixture
def unprivileged():
    return bound_by_permissions()


@pytest.fixture
def outside_vectors():
    vectors = CHECKOUT.parent / "shared" / "vectors"
    if not vectors.is_dir():
        pytest.skip("the outside test vectors are not beside this checkout")
    return vectors


@pytest.fixture
def reference(outside_vectors):
    return lambda name: json.loads((outside_vectors / "reference" / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def program(tmp_path_factory, testrun_uid):
    require_hosts()
    folder = tmp_path_factory.getbasetemp().parent / f"program-{testrun_uid}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            install_program(folder)
    return folder


@pytest.fixture
def machine(tmp_path, program):
    machine = Machine(tmp_path, program)
    yield machine
    machine.power_off()
