"""Stands in for the hosts' model APIs on loopback. Usage: scripted_model.py FOLDER PORT

Each request takes the first file of FOLDER/turns, or answers "done", and is appended to FOLDER/requests.jsonl.
A turn is {"text": T}, {"shell": COMMAND}, {"write": {PATH: CONTENT, ...}} or {"tool": NAME, "input": {...}}.
{"answer": {...}} is a structured answer, {"status": N} an HTTP error that repeats, and {"hang": true} never ends.
"""

import json
import re
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])


def take_turn(body):
    with (FOLDER / "requests.jsonl").open("a") as log:
        log.write(json.dumps(json.loads(body)) + "\n")
    for file in sorted((FOLDER / "turns").iterdir())[:1]:
        turn = file.read_text()
        if "status" not in json.loads(turn):
            file.unlink()
        return json.loads(turn)
    return {"text": "done"}


def anthropic_events(turn):
    if "answer" in turn:
        turn = {"tool": "StructuredOutput", "input": turn["answer"]}
    elif "shell" in turn:
        turn = {"tool": "Bash", "input": {"command": turn["shell"]}}
    elif "write" in turn:
        ((path, content),) = turn["write"].items()
        turn = {"tool": "Write", "input": {"file_path": path, "content": content}}
    if "text" in turn:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": turn["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex[:24]}", "type": "message", "role": "assistant", "model": "scripted"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn" if "text" in turn else "tool_use"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def openai_events(turn):
    key = uuid.uuid4().hex[:12]
    if "answer" in turn:
        turn = {"text": json.dumps(turn["answer"])}
    elif "shell" in turn:
        turn = {"tool": "exec_command", "input": {"cmd": turn["shell"], "yield_time_ms": 30000}}
    if "text" in turn:
        content = [{"type": "output_text", "text": turn["text"]}]
        item = {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": content}
    elif "write" in turn:
        files = (f"*** Add File: {path}\n" + re.sub("(?m)^(?=.|\n)", "+", text) for path, text in turn["write"].items())
        patch = f"*** Begin Patch\n{''.join(files)}*** End Patch\n"
        item = {"type": "custom_tool_call", "call_id": f"call_{key}", "name": "apply_patch", "input": patch}
    else:
        item = {
            "type": "function_call",
            "call_id": f"call_{key}",
            "name": turn["tool"],
            "arguments": json.dumps(turn["input"]),
        }
        item |= {"namespace": turn["namespace"]} if "namespace" in turn else {}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"resp_{key}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{key}", "usage": usage}},
    ]


def gemini_events(turn):
    if "text" in turn:
        part = {"text": turn["text"]}
    elif "shell" in turn:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": turn["shell"]}}}
    elif "write" in turn:
        ((path, content),) = turn["write"].items()
        part = {"functionCall": {"name": "write_file", "args": {"file_path": path, "content": content}}}
    else:
        part = {"functionCall": {"name": turn["tool"], "args": turn["input"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def as_stream(events):
    return "".join((f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events)


APIS = {"messages": anthropic_events, "responses": openai_events, "streamGenerateContent": gemini_events}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(404, "application/json", "{}")

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode()
        events = APIS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if events is None:
            return self.reply(200, "application/json", '{"input_tokens": 10}')
        request = json.loads(body)
        # The hosts also ask for titles and the like, which are no part of the script.
        is_aside = not request.get("tools") or "thread_title" in str(request.get("client_metadata"))
        turn = {"text": "ok"} if is_aside else take_turn(body)
        if "hang" in turn:
            threading.Event().wait()
        if "status" in turn:
            error = {"type": "error", "error": {"type": "api_error", "message": "scripted"}}
            return self.reply(turn["status"], "application/json", json.dumps(error))
        return self.reply(200, "text/event-stream", as_stream(events(turn)))

    def reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler)
print("ready", flush=True)
server.serve_forever()
