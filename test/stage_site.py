"""A page that holds only the stage, over a simulated table without ROS."""

import asyncio
import threading
from pathlib import Path

from aiohttp import web

import nicol_console
from nicol_console.stage_model import prop_model, stage_model
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_drivers.sim.world import World

TABLE = (("banana", 0.52, 0.38), ("pear", 0.55, 0.13), ("lemon", 0.52, -0.1))
_FILES = {
    "/": (
        "text/html",
        '<!doctype html><meta name="viewport" content="width=device-width"><title>Stage</title>'
        '<link rel="stylesheet" href="/page.css"><main></main>'
        '<script type="module" src="/page.js"></script>',
    ),
    "/page.css": (
        "text/css",
        """:root { color-scheme: dark; --panel: #171d27; --raised: #242d3b; --text: #e9edf3;
          --quiet: #9ba7b8; --accent: #4c8dff; --line: #2f3a4b; }
        body { margin: 0; background: #0f131a; font: 16px system-ui, sans-serif; }
        main { height: 100vh; }""",
    ),
    "/page.js": (
        "text/javascript",
        """import { Stage } from "/static/stage/stage.js";
        async function onEdit(edit) {
          const response = await fetch("/edit", { method: "POST", body: JSON.stringify(edit) });
          const answer = await response.json();
          if (!response.ok) throw new Error(answer.error);
          setTimeout(() => stage.update(answer), 50);  // as over a socket of its own
        }
        window.notices = [];
        window.stage = new Stage(document.querySelector("main"), {
          editable: location.search !== "?watch", onEdit, onNotice: (text) => notices.push(text),
        });
        stage.update(await (await fetch("/state")).json());
        window.tableShown = true;""",
    ),
}


def listed(objects):
    return [
        {"id": each.id, "name": each.name, "size": each.size, "attributes": each.attributes}
        | dict(zip("xyz", each.position, strict=True))
        for each in objects
    ]


class Site:
    def __init__(self):
        self.world = World([])
        self.lay(*TABLE)
        self.edits = []
        self.outages = 0  # requests for the model that are still to fail

    def lay(self, *things):
        self.world.set_objects([TableObject("", name, (x, y, 0.8)) for name, x, y in things])

    def place(self, name):
        return next((each.position[:2] for each in self.world.truth() if each.name == name), None)

    def state(self):
        return {"truth": listed(self.world.poses()), "can_edit": True}

    def __enter__(self):
        app = web.Application()
        app.router.add_static("/static", Path(nicol_console.__file__).with_name("web"))
        app.router.add_route("*", "/{path:.*}", self._answer)
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app)
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        self._run(self._runner.setup())
        self._run(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/"
        return self

    def __exit__(self, *_):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work):
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _answer(self, request):
        if request.path in _FILES:
            kind, text = _FILES[request.path]
            policy = {"Content-Security-Policy": "default-src 'self'"}
            return web.Response(text=text, content_type=kind, headers=policy)
        try:
            if request.path == "/stage/model":
                if self.outages:
                    self.outages -= 1
                    raise web.HTTPServiceUnavailable
                return web.json_response(stage_model())
            if request.path == "/stage/prop":
                return web.json_response(prop_model(request.query["name"]))
            if request.path == "/edit":
                self._edit(await request.json())
            return web.json_response(self.state())
        except NicolError as error:
            return web.json_response({"error": str(error)}, status=400)

    def _edit(self, edit):
        self.edits.append(edit)
        if edit.get("remove"):
            self.world.remove_object(edit["id"])
        elif "id" in edit:
            self.world.move_object(edit["id"], edit["x"], edit["y"])
        else:
            self.world.add_object(edit["name"], edit["x"], edit["y"])
