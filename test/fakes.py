"""Stand-ins: a virtual clock, a scripted language model and a scripted LLM server."""

import asyncio
import contextlib
import json
import selectors
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from nicol_core.scene import parse_objects

CASES = Path(__file__).parent / "cases"
LEMON_WAV = CASES / "give-me-the-lemon.wav"


def cases(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def table(*names):
    return parse_objects([{"name": n, "x": 0.5, "y": 0.2 * i - 0.3} for i, n in enumerate(names)])


def of_kind(events, kind):
    return [event for event in events if event["event"] == kind]


def run_virtually(coroutine, on_tick=lambda seconds: None):
    """Run with a clock that jumps over every sleep, and tells `on_tick` how far."""

    class Selector(selectors.DefaultSelector):
        now = 0.0

        def select(self, timeout=None):
            if timeout:
                self.now += timeout
                on_tick(timeout)
            return super().select(None if timeout is None else 0)

    selector = Selector()

    class Loop(asyncio.SelectorEventLoop):
        def time(self):
            return selector.now

    with asyncio.Runner(loop_factory=lambda: Loop(selector)) as runner:
        return runner.run(coroutine)


class ScriptedLlm:
    """Each reply is a list of chunks, in which a number is a pause and an exception is raised."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []

    async def stream(self, messages, max_tokens=None):
        self.prompts.append(list(messages))
        for chunk in self.replies.pop(0):
            if isinstance(chunk, Exception):
                raise chunk
            if isinstance(chunk, str):
                yield chunk
            else:
                await asyncio.sleep(chunk)


def sse(*chunks, end="data: [DONE]\n\n"):
    events = (json.dumps({"choices": [{"delta": {"content": chunk}}]}) for chunk in chunks)
    return "".join(f"data: {event}\n\n" for event in events) + end


class LlmServer:
    """Streams `reply`, unless `raw` holds a (status, content type, body) to answer with."""

    def __init__(self):
        self.reply = "Hello."
        self.raw = []
        self.requests = []
        self.keys = []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                owner.requests.append(json.loads(body) | {"path": self.path})
                owner.keys.append(self.headers["Authorization"])
                streamed = (200, "text/event-stream", sse(*owner.reply))
                status, kind, text = owner.raw.pop(0) if owner.raw else streamed
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                with contextlib.suppress(ConnectionError):
                    for part in [text] if isinstance(text, str) else text:
                        self.wfile.write(part.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
