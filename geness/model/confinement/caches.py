"""Where each tool keeps its downloads, and how Geness's cache for a project takes their place.

A tool is pointed at a folder of Geness's, which has links to the user's downloads. So it reads those, and whatever it
adds or replaces stays in Geness's folder.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Layout(NamedTuple):
    """How a cache is mirrored. By default each folder is made anew, and each file linked. The lists are patterns."""

    # Folders that never change once they are there.
    whole: Sequence[str] = ()
    # Files that the tool rewrites in place, which a link would not allow.
    copied: Sequence[str] = ()
    skipped: Sequence[str] = ()
    # Folders that change with every download. With any, a cache is read again only after one of them changed.
    signs: Sequence[str] = ()
    # With more entries than this, the folders at its top are linked whole.
    most: int = 0
    # It has unpacked wheels, of which only those that the project names are mirrored.
    has_wheels: bool = False


class Cache(NamedTuple):
    # In Geness's caches. Those below `xdg` are found through XDG_CACHE_HOME too.
    folder: str
    # The user's own is the first of these whose variables are set. `$CACHES` is the system's folder for caches, and
    # a place in it is passed over while it is not there.
    places: Sequence[str]
    # The variables that point the tool at Geness's. `{}` is that, `{users}` the user's, and `{given}` the old value.
    variables: Mapping[str, str]
    # None where it holds only what the tool can build again.
    layout: Layout | None = None
    # The project uses the tool if it has one of these files, or the command has one of these words.
    marks: Sequence[str] = ()
    # Without the network, these keep the tool from asking whether its downloads are current.
    offline: Mapping[str, str] = {}
    # Where nothing shows that the project uses the tool, it keeps the user's folder, which is better than an empty one.
    works_read_only: bool = False
    # It is read only to fill node_modules, and too large to mirror for a check that will not.
    fills_modules: bool = False


_PYTHON = "pyproject.toml uv.lock uv.toml requirements.txt setup.py tox.ini uv uvx pip tox nox".split()
# What a build asks for without the project naming it.
BUILD_PACKAGES = "setuptools wheel editables packaging".split()
PYTHON_MANIFESTS = ("uv.lock", "pyproject.toml", "requirements*.txt", "setup.cfg", "setup.py", "tox.ini")
_NODE = "package.json npm npx pnpm yarn corepack".split()
NODE_INSTALLS = "install i ci add exec dlx npx".split()
_LOCKS = ("*.lock", "*.lck")

CARGO = Cache(
    "cargo",
    ("$CARGO_HOME", "~/.cargo"),
    {"CARGO_HOME": "{}"},
    Layout(
        whole=("bin", "registry/src/*/*", "git/checkouts/*/*", "git/db/*/objects/??"),
        copied=("registry/index/*", "git/db/*/FETCH_HEAD"),
        skipped=(".*", "credentials*", "registry/index/github.com-*"),
        signs=("registry/*/*", "git/*", "git/checkouts/*", "bin", "config*"),
    ),
    ("Cargo.toml", "cargo"),
    {"CARGO_NET_OFFLINE": "true"},
    works_read_only=True,
)
PNPM_STORE = Cache(
    "pnpm-store",
    ("$npm_config_store_dir", "$PNPM_HOME/store", "$XDG_DATA_HOME/pnpm/store", "$DATA/pnpm/store"),
    {"npm_config_store_dir": "{}", "pnpm_config_store_dir": "{}"},
    Layout(skipped=("*/tmp", "*/projects", "*/links"), copied=("*/index.db*",), signs=("*/files/*", "*/index.db*")),
    ("pnpm-lock.yaml", "pnpm"),
    fills_modules=True,
)
PNPM_MAY_REINSTALL = {"npm_config_ci": "true", "pnpm_config_confirm_modules_purge": "false"}
YARN = Cache(
    "yarn",
    ("$YARN_CACHE_FOLDER", "$XDG_CACHE_HOME/yarn", "$CACHES/Yarn", "$CACHES/yarn"),
    {"YARN_CACHE_FOLDER": "{}"},
    Layout(whole=("v*/npm-*",), skipped=("v*/.tmp",)),
    ("yarn.lock",),
    works_read_only=True,
    fills_modules=True,
)
MAVEN = Cache(
    "maven",
    ("~/.m2/repository",),
    {"MAVEN_OPTS": "-Dmaven.repo.local={} {given}"},
    Layout(copied=("*.repositories", "*.properties", "*.lastUpdated", "*/maven-metadata*", "*-SNAPSHOT*")),
    ("pom.xml", "mvn", "mvnw"),
    works_read_only=True,
)
CACHES = (
    Cache("go-build", ("$GOCACHE", "$CACHES/go-build"), {"GOCACHE": "{}"}),
    Cache(
        "go-modules",
        ("$GOMODCACHE", "$GOPATH/pkg/mod", "~/go/pkg/mod"),
        {"GOMODCACHE": "{}"},
        Layout(whole=("*[!/]@v*",), copied=("*/@v/list",), skipped=(*_LOCKS, "cache/lock", "cache/vcs")),
        ("go.mod", "go.work", "go"),
        works_read_only=True,
    ),
    Cache(
        "uv",
        ("$UV_CACHE_DIR", "$XDG_CACHE_HOME/uv", "~/.cache/uv"),
        # A hard link would let a write in the project change the cache.
        {"UV_CACHE_DIR": "{}", "UV_LINK_MODE": "copy"},
        Layout(
            whole=("git-v*/checkouts/*/*", "sdists-v*/*/src"),
            skipped=(
                *_LOCKS,
                ".*",
                "*/.git*",
                *(f"{name}-v*" for name in ("archive", "builds", "environments", "interpreter")),
            ),
            copied=("CACHEDIR.TAG",),
            has_wheels=True,
            signs=("*-v*", "*-v*/pypi", "*-v*/index/*"),
        ),
        _PYTHON,
        {"UV_OFFLINE": "1"},
    ),
    Cache(
        "pip",
        ("$PIP_CACHE_DIR", "$CACHES/pip"),
        {"PIP_CACHE_DIR": "{}"},
        Layout(skipped=(*_LOCKS, "selfcheck")),
        ("pip", "pip3", "tox", "nox"),
    ),
    Cache(
        "npm",
        ("$npm_config_cache", "$NPM_CONFIG_CACHE", "~/.npm"),
        {"npm_config_cache": "{}", "NPM_CONFIG_CACHE": "{}"},
        Layout(
            whole=("_npx/*/node_modules",),
            copied=("_cacache/index-v*", "_npx/*"),
            skipped=("_logs", "_cacache/tmp", "_update-notifier*"),
            signs=("_cacache", "_cacache/tmp", "_npx"),
        ),
        ("package-lock.json", "npm-shrinkwrap.json", "npm", "npx"),
        {"npm_config_prefer_offline": "true", "npm_config_update_notifier": "false", "npm_config_fetch_retries": "0"},
        fills_modules=True,
    ),
    Cache(
        "xdg/pnpm",
        ("$npm_config_cache_dir", "$XDG_CACHE_HOME/pnpm", "$CACHES/pnpm"),
        {"pnpm_config_cache_dir": "{}"},
        Layout(whole=("dlx/*/*",)),
        ("pnpm-lock.yaml", "pnpm"),
    ),
    PNPM_STORE,
    YARN,
    Cache(
        "corepack",
        ("$COREPACK_HOME", "$XDG_CACHE_HOME/node/corepack", "~/.cache/node/corepack"),
        {"COREPACK_HOME": "{}"},
        Layout(whole=("v*/*/*",), copied=("*.json",)),
        _NODE,
    ),
    CARGO,
    MAVEN,
    Cache(
        "gradle",
        ("$GRADLE_USER_HOME", "~/.gradle"),
        {"GRADLE_USER_HOME": "{}", "GRADLE_RO_DEP_CACHE": "{users}/caches"},
        Layout(whole=("wrapper/dists/*/*/*", "jdks/*"), skipped=(*_LOCKS, ".*", "caches", "daemon", "native")),
        ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "gradle", "gradlew"),
    ),
)

# Any other tool's folder below XDG_CACHE_HOME.
OTHER = Layout(skipped=_LOCKS, most=2000)
# Of those, the ones that hold nothing that a check could need to read.
STARTS_EMPTY = (
    "go-build gopls goimports golangci-lint staticcheck ccache sccache zig bazel clangd ruff black pylint jedi "
    "fontconfig matplotlib mesa_shader_cache mesa_shader_cache_db thumbnails mozilla chromium google-chrome JetBrains"
).split()
