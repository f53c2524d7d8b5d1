"""One session of a host, as its hooks see it: payloads go through the plugin's launcher to the installed hook."""

import json
import subprocess

from harness import CHECKOUT

LAUNCHER = CHECKOUT / "hooks" / "launch"
_VARIABLES = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_SESSION_ID"}
# A host fails open on anything else.
_FIELDS = {"decision", "reason", "systemMessage", "hookSpecificOutput"}
_SPECIFIC_FIELDS = {
    "hookEventName",
    "permissionDecision",
    "permissionDecisionReason",
    "updatedInput",
    "additionalContext",
}


class Chat:
    def __init__(self, repo, host, session="s1"):
        self.repo, self.host, self.session = repo, host, session
        self.prefix = {"claude": "/", "codex": "$"}[host]
        self.environment = repo.environment | {"CLAUDE_CODE_SESSION_ATTENDED": "1"}

    def geness(self, *arguments):
        """As the host's own shell would run it."""
        return self.repo.geness(*arguments, env={_VARIABLES[self.host]: self.session})

    def send(self, event, raw):
        command = [LAUNCHER, self.host, event]
        ran = subprocess.run(command, input=raw, cwd=self.repo.path, env=self.environment, capture_output=True)
        if ran.returncode == 2 and ran.stderr:
            return {
                "hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": ran.stderr.decode()}
            }
        assert (ran.returncode, ran.stderr) == (0, b"")
        answer = json.loads(ran.stdout or "{}")
        specific = answer.get("hookSpecificOutput", {"hookEventName": event})
        assert answer.keys() <= _FIELDS
        assert specific.keys() <= _SPECIFIC_FIELDS
        assert specific["hookEventName"] == event
        return answer

    def event(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.repo.path), "hook_event_name": event, **fields}
        return self.send(event, json.dumps(payload).encode())

    def tool(self, name, **given):
        """The reason for a denial, or None."""
        return denial_in(self.event("PreToolUse", tool_name=name, tool_input=given))

    def write(self, path):
        if self.host == "claude":
            return self.tool("Write", file_path=str(self.repo.path / path), content="x")
        return self.tool("apply_patch", command=f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n")

    def shell(self, command):
        return self.tool("Bash", command=command)

    def type(self, text, **fields):
        answer = self.event("UserPromptSubmit", prompt=text, **fields)
        if self.host == "codex" or not text.startswith("/"):
            return answer
        name, _, rest = text[1:].partition(" ")
        return self.event("UserPromptExpansion", command_name=name, command_args=rest, prompt=text, **fields)

    def stop(self, again=False, **fields):
        return self.event("Stop", stop_hook_active=again, **fields)

    def note(self):
        return self.event("SessionStart", source="compact").get("hookSpecificOutput", {}).get("additionalContext", "")


def denial_in(answer):
    specific = answer.get("hookSpecificOutput", {})
    return specific["permissionDecisionReason"] if specific.get("permissionDecision") == "deny" else None
