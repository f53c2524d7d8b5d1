"""Real package managers and a real database, under confinement."""

import pytest
from confined import CLAUDE, require_backend, users_home
from harness import contract, criterion, snapshot_of
from stacks import postgresql, run_as_user, stack_repo

pytestmark = pytest.mark.runner
NPMRC = {".npmrc": "//registry.test/:_authToken=private\n"}


@pytest.fixture(autouse=True)
def backend():
    require_backend()


@pytest.mark.parametrize(
    ("stack", "command"),
    [
        ("go", "go test ./..."),
        ("uv", "uv run pytest"),
        ("pnpm", "pnpm test"),
        ("pnpm", "pnpm install && pnpm test"),
        ("cargo", "cargo test --lib"),
    ],
)
def test_a_fix_completes_with_a_cold_cache_and_no_word_in_the_contract(tmp_path, stack, command):
    repo, sample = stack_repo(tmp_path, stack)
    home = users_home(repo, NPMRC)
    before = snapshot_of(home)
    repo.start(contract(criterion(command=command), allowed_scope=["."]), env=CLAUDE)
    repo.edit(*sample.fix)
    repo.edit(*sample.real_test)
    # It is clear only if the check also ran in both scratch copies.
    repo.clear("verify", env=CLAUDE)
    evidence = repo.clear("show", "AC-1").data["evidence"]
    assert (evidence["confined"], evidence["test_counts"]) == (True, {"passed": 2})
    assert repo.clear("done", env=CLAUDE).state == "COMPLETED"
    assert repo.clear("gc").data["bytes"] > 0 or stack == "cargo"
    assert ([path for path in repo.home.glob("caches/*") if path.is_dir()], snapshot_of(home)) == ([], before)


@pytest.mark.parametrize(
    ("stack", "command", "afterwards"),
    [
        ("pnpm", "pnpm install --frozen-lockfile", "pnpm remove dep --config.offline=true"),
        ("pnpm-store", "pnpm install --frozen-lockfile && pnpm test", "pnpm test"),
        ("npm", "npm ci --no-audit && npm test", "npm test"),
        ("yarn", "yarn install --frozen-lockfile && yarn test", "yarn test"),
        ("cargo-packed", "cargo test --lib", "cargo check --offline"),
    ],
)
def test_a_check_installs_from_the_users_downloads(tmp_path, stack, command, afterwards):
    repo, _ = stack_repo(tmp_path, stack)
    before = snapshot_of(users_home(repo, NPMRC))
    repo.start(contract(criterion(command=command, regression=True, preflight=False)), env=CLAUDE)
    assert repo.geness("verify", env=CLAUDE).verdicts == {"AC-1": "PASS"}, repo.clear("show", "AC-1").data["output"]
    assert snapshot_of(users_home(repo)) == before
    # What the check installed does not depend on Geness's cache.
    repo.clear("gc")
    run_as_user(repo, afterwards)


def test_postgresql_is_reached_once_the_user_approved_its_port(repo):
    with postgresql() as (port, programs):
        command = f"{programs}/psql -h localhost -p {port} -U test -d postgres -tc 'select 6 * 7' | grep 42"
        repo.start(contract(criterion(command=command, regression=True)), env=CLAUDE)
        held = repo.geness("verify", env=CLAUDE)
        assert (held.codes, f"`needs.ports = [{port}]`" in held.message) == (["criterion_failed"], True), held

        asked = repo.propose(contract(criterion(command=command, regression=True, needs={"ports": [port]})), env=CLAUDE)
        assert f"may connect to port {port} on this machine" in asked.card
        repo.approve(asked)
        repo.clear("impl", env=CLAUDE)
        repo.clear("verify", env=CLAUDE)
        assert repo.clear("show", "AC-1").data["evidence"]["confined"] is True
    assert f"Nothing listens on port {port}" in repo.geness("verify", "--rerun", env=CLAUDE).message
