"""Each host is found by its name, and no other name is taken for one."""

import tomllib
from pathlib import Path

import pytest

from geness.hosts import dialects, headless, openings, places
from geness.hosts.registry import parts_of
from geness.hosts.streams import Stream

PAYLOAD = {"hook_event_name": "Stop", "session_id": "s1", "cwd": "/"}
TRUSTED = '[hooks.state."geness@geness:hooks/codex.json:{}"]\ntrusted_hash = "sha256:1"\n'
OTHERS = '[hooks.state."other@market:stop"]\ntrusted_hash = "sha256:2" # mine\n'
PROFILE = '# About my profile\n[profiles.fast]\nmodel = "small"\n'


@pytest.mark.parametrize(
    "ask",
    [
        lambda host: dialects.Payload(host, PAYLOAD),
        lambda host: headless.launch(host, "verifier", {}, 1, Path(), Path(), {}),
        lambda host: openings.program_words(host, "/a b/geness"),
        lambda host: places.host_home(host, {}),
        Stream,
        parts_of,
    ],
)
def test_an_unknown_host_is_refused(ask):
    with pytest.raises(ValueError, match="unheard-of"):
        ask("unheard-of")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_leaving_codex_keeps_every_line_that_is_the_users(encoding, ending):
    parts = ['model = "big"\n', TRUSTED.format("stop"), OTHERS, TRUSTED.format("start"), PROFILE, TRUSTED.format("end")]
    raw = ("\n".join(parts) + "# The end\n").replace("\n", ending).encode(encoding)
    left = parts_of("codex").settings.without_geness(raw, Path(), b"")
    wanted = f'model = "big"\n{OTHERS}{PROFILE}# The end\n'
    assert list(filter(None, left.decode(encoding).split(ending))) == wanted.splitlines()
    assert left.startswith(raw[:8])


def test_trust_that_is_written_inline_is_taken_out_too():
    raw = b'[hooks.state]\n"geness@geness:stop" = { trusted_hash = "1" }\n"other@market:stop" = { enabled = false }\n'
    left = parts_of("codex").settings.without_geness(raw, Path(), b"")
    assert tomllib.loads(left.decode()) == {"hooks": {"state": {"other@market:stop": {"enabled": False}}}}
