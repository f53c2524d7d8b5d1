"""A small project for each package manager, with a dependency that the user downloads from a registry on loopback."""

import base64
import hashlib
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from pathlib import Path

from confined import serving, users_home
from harness import CHECKOUT, Repo, skip_unless
from toolchains import SAMPLES

TOOLS = CHECKOUT / ".stacks/bin"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def _put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def _zipped(files):
    with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return made.getvalue()


def _tarred(files):
    with tarfile.open(fileobj=(made := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return made.getvalue()


def _go(registry, url):
    module = "module example.test/dep\n"
    files = {"go.mod": module, "dep.go": 'package dep\n\nimport _ "embed"\n\n//go:embed go.mod\nvar Text string\n'}
    folder = registry / "example.test/dep/@v"
    _put(folder / "v1.0.0.zip", _zipped({f"example.test/dep@v1.0.0/{name}": text for name, text in files.items()}))
    _put(folder / "v1.0.0.mod", module)
    _put(folder / "v1.0.0.info", '{"Version": "v1.0.0"}')
    project = {
        "go.mod": "module half\n\ngo 1.19\n\nrequire example.test/dep v1.0.0\n",
        "uses.go": 'package half\n\nimport _ "example.test/dep"\n',
    }
    return project, f"GOPROXY={url} GOSUMDB=off go mod tidy"


def _uv(registry, url):
    """Its packages are pytest's, as this suite has them installed."""
    for name in ("pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        found = metadata.distribution(name)
        files = (file for file in found.files if file.parts[0] != ".." and file.suffix != ".pyc")
        wheel = _zipped({str(file): file.read_binary() for file in files})
        _put(registry / name / f"{name}-{found.version}-py3-none-any.whl", wheel)
    version = "{}.{}".format(*sys.version_info)
    settings = f"""\
        [project]
        name = "half"
        version = "1"
        requires-python = "=={version}.*"
        dependencies = ["pytest"]
        [tool.uv]
        environments = ["sys_platform == '{sys.platform}'"]
        index = [{{ url = "{url}", default = true }}]
        [tool.pytest.ini_options]
        pythonpath = ["."]
        """
    # The check has to make the environment anew, from the cache alone.
    return {"pyproject.toml": settings, ".gitignore": ".venv\n"}, "uv sync && rm -r .venv"


def _node(download, registry, url):
    packed = _tarred({"package/package.json": '{"name": "dep", "version": "1.0.0"}', "package/index.js": ""})
    integrity = f"sha512-{base64.b64encode(hashlib.sha512(packed).digest()).decode()}"
    dist = {"tarball": f"{url}/dep-1.0.0.tgz", "integrity": integrity, "shasum": hashlib.sha1(packed).hexdigest()}
    versions = {"1.0.0": {"name": "dep", "version": "1.0.0", "dist": dist}}
    _put(registry / "dep-1.0.0.tgz", packed)
    _put(registry / "dep", json.dumps({"name": "dep", "dist-tags": {"latest": "1.0.0"}, "versions": versions}))
    package = {"name": "half", "scripts": {"test": "node --require dep --test"}, "dependencies": {"dep": "1.0.0"}}
    project = {"package.json": json.dumps(package), ".npmrc": f"registry={url}\n", ".gitignore": "node_modules\n"}
    return project, download


def _cargo(download, registry, url):
    manifest = '[package]\nname = "some-dep"\nversion = "1.0.0"\n'
    crate = _tarred({"some-dep-1.0.0/Cargo.toml": manifest, "some-dep-1.0.0/src/lib.rs": ""})
    entry = {
        "name": "some-dep",
        "vers": "1.0.0",
        "deps": [],
        "features": {},
        "cksum": hashlib.sha256(crate).hexdigest(),
    }
    _put(registry / "crates/some-dep/1.0.0/download", crate)
    # Debian's cargo is too old for an index that is not a git repository.
    index = Repo.create(
        registry,
        {"config.json": json.dumps({"dl": f"{url}/crates"}), "so/me/some-dep": json.dumps(entry)},
        name="index",
        setup=False,
    )
    manifest = SAMPLES["cargo"].files["Cargo.toml"] + '[dependencies]\nsome-dep = { version = "1", registry = "own" }\n'
    config = f'[registries.own]\nindex = "{index.path.as_uri()}"\n'
    return {"Cargo.toml": manifest, ".cargo/config.toml": config, ".gitignore": "/target\n"}, download


# Each has its sample, its program, and what publishes its dependency and gives the project's files and the download.
STACKS = {
    "go": ("go", "go", _go),
    "uv": ("pytest", "uv", _uv),
    "pnpm": ("node", "pnpm", partial(_node, "pnpm install")),
    "pnpm-store": ("node", "pnpm", partial(_node, "pnpm install && rm -r node_modules")),
    "npm": ("node", "npm", partial(_node, "npm install --no-audit && rm -r node_modules")),
    "yarn": ("node", "yarn", partial(_node, "yarn install --registry $URL && rm -r node_modules")),
    "cargo": ("cargo", "cargo", partial(_cargo, "cargo fetch")),
    "cargo-packed": ("cargo", "cargo", partial(_cargo, "cargo fetch && rm -rf ~/.cargo/registry/src")),
}


def stack_repo(base, name):
    """Returns the project and its sample. The user has downloaded its dependency, and the registry is gone."""
    sample, program, publish = STACKS[name]
    repo = Repo.create(base, SAMPLES[sample].files, commit=False)
    rustup = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    repo.environment |= {"PATH": f"{TOOLS}:{repo.environment['PATH']}", "RUSTUP_HOME": rustup, "CGO_ENABLED": "0"}
    skip_unless(
        shutil.which(program, path=repo.environment["PATH"]), f"{program} is missing; see scripts/install-stacks"
    )
    home = users_home(repo)
    if program == "yarn":
        # For root, it would use a folder of the system's.
        repo.environment |= {"XDG_CACHE_HOME": str(home / ".cache"), "FAKEROOTKEY": "1"}
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=base / "registry"))
    # uv hangs up once it has read what it needs of a wheel.
    server.handle_error = lambda *_: None
    with serving(server) as port:
        url = f"http://127.0.0.1:{port}"
        files, download = publish(base / "registry", url)
        for path, content in files.items():
            repo.write(path, content)
        run_as_user(repo, download, URL=url)
    repo.commit()
    return repo, SAMPLES[sample]


def run_as_user(repo, command, **variables):
    ran = subprocess.run(
        ["bash", "-ec", command],
        cwd=repo.path,
        env=repo.environment | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


@contextmanager
def postgresql():
    """Gives the port of a server on loopback, and the folder of its programs."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    skip_unless(found, "PostgreSQL is not installed")
    programs = Path(found).resolve().parent
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        # It refuses to run as root.
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "nobody")
        run = partial(subprocess.run, cwd=folder, env={"LC_ALL": "C"}, check=True, stdout=subprocess.DEVNULL, **user)
        run([programs / "initdb", "--no-sync", "--auth=trust", "--username=test", "data"])
        options = f"-p {port} -h 127.0.0.1 -k {folder} -F"
        run([programs / "pg_ctl", "start", "--wait", "--pgdata=data", "--log=log", f"--options={options}"])
        try:
            yield port, programs
        finally:
            run([programs / "pg_ctl", "stop", "--mode=immediate", "--pgdata=data"])
