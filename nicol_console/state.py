"""The part of the `console` node that follows the robot's topics."""

import asyncio
import dataclasses
from collections.abc import Callable
from typing import Any

from nicol_interfaces import msg
from rcl_interfaces.msg import Log
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String

from nicol_chat.persona import short_name
from nicol_chat.scene.names import in_tags
from nicol_chat.scene.view import called
from nicol_console.health import Health
from nicol_core.ros import messages
from nicol_core.ros.peers import RESTART, Peers
from nicol_core.ros.runtime import LATCHED, LATCHED_BY_MANY, SENSOR, STREAM, RosNode
from nicol_core.ros.skills import read_skill
from nicol_core.scene import TableObject

_PUBLIC = (
    "objects held truth user gesture expression activity joints body operator muted taught "
    "conversation recording"
)
_MOST_NAMED = 50  # objects for the operator to choose from
_HEALTH = 0.5  # s between looks at the nodes, while a page is open


class ConsoleState:
    """`values` holds what pages show, of which `public` gives the part that is promised."""

    def __init__(self, node: RosNode, expected: list[str], logs: str) -> None:
        self.on_change: Callable[[str, object], None] = lambda *_: None
        self.values: dict[str, Any] = {
            "objects": [],
            "held": None,
            "user": None,
            "gesture": None,
            "expression": "neutral",
            "activity": "idle",
            "joints": {},
            "body": _body(msg.BodyState()),
            "operator": False,
            "muted": {"microphone": False, "voice": False},
            "taught": [],
            "conversation": {"participant": "", "condition": "", "persona": ""},
            "recording": [],
        }
        self.things: dict[str, list[TableObject]] = {}  # named and unnamed
        self._node, self._health = node, Health(logs)
        self._peers = Peers(node, expected, self._on_lost)
        self._lost: set[str] = set()
        self._gestured = 0.0
        self._skills: dict[str, list[dict[str, Any]]] = {}
        for topic, key in (("objects", "objects"), ("objects/unnamed", "unnamed")):
            self._follow(msg.TableObjects, topic, key, lambda m, k=key: self._seen(k, m.objects))
        self._follow(msg.View, "avatar/view", "objects", lambda m: self._seen("objects", m.objects))
        self._follow(msg.TableObjects, "sim/truth", "truth", lambda m: _listed(m.objects))
        self._follow(msg.BodyState, "body/state", "body", _body)
        self._follow(String, "expression", "expression", lambda m: m.data)
        self._follow(String, "activity", "activity", lambda m: m.data)
        self._follow(Bool, "chat/operated", "operator", lambda m: m.data)
        self._follow(String, "objects/taught", "taught", lambda m: m.data.splitlines())
        self._follow(String, "recording", "recording", lambda m: m.data.replace(",", " ").split())
        self._follow(msg.Session, "chat/session", "conversation", self._session)
        self._follow(String, "hearing/partial", "partial", lambda m: m.data, STREAM)
        self._follow(msg.SkillSet, "skills", "skills", self._offered, LATCHED_BY_MANY)
        self._follow(msg.Gesture, "gestures", "gesture", self._gesture, STREAM)
        for topic, key in (("joint_states", "joints"), ("body/planned_joint_states", "planned")):
            self._follow(JointState, topic, key, lambda m, k=key: self._posture(k, m), SENSOR)
        node.subscribe(msg.User, "user", self._on_user, LATCHED)
        node.subscribe(Log, "/rosout", self._on_log, LATCHED_BY_MANY)

    def set(self, key: str, value: object) -> None:
        if value != self.values.get(key):
            self.values[key] = value
            self.on_change(key, value)

    def public(self) -> dict[str, Any]:
        state = {key: self.values[key] for key in _PUBLIC.split() if key in self.values}
        if gesture := state["gesture"]:
            age = round(self._node.loop.time() - self._gestured, 1)
            state["gesture"] = gesture | {"age": age}
        nodes = {name: {"state": s, "pid": pid} for name, (s, pid) in self._peers.states().items()}
        return {"ready": self._peers.ready, **state, "nodes": nodes}

    async def until_restarted(self, name: str) -> None:
        if name in self._lost:
            await self._peers.until_ready(RESTART, name)
            self._lost.discard(name)

    def _on_lost(self, name: str) -> None:
        self._lost.add(name)
        self._health.lose(name, self._node.loop.time())

    async def watch_health(self, can_edit: Callable[[], bool]) -> None:
        """A node that has died sends nothing, so this has to look."""
        while True:
            self.set("health", self._health.report(self._peers.states(), self._node.loop.time()))
            self.set("ready", self._peers.ready)
            self.set("can_edit", can_edit())
            await asyncio.sleep(_HEALTH)

    def _follow(
        self, kind: type, topic: str, key: str, read: Callable[..., object], qos: Any = LATCHED
    ) -> None:
        self._node.subscribe(kind, topic, lambda message: self.set(key, read(message)), qos)

    def _seen(self, key: str, objects: list[msg.TableObject]) -> list[dict[str, Any]]:
        self.things[key] = things = [messages.read_object(thing) for thing in objects]
        self.set(
            "held", next((t.id for each in self.things.values() for t in each if t.held), None)
        )
        if key == "objects":
            self.set("targets", _targets(things[:_MOST_NAMED], self.values.get("avatar", False)))
        return _listed(objects)

    def _session(self, session: msg.Session) -> dict[str, str]:
        self.set("robot_name", session.robot_name)
        self.set("personas", list(session.personas))
        self.set("persona_source", session.persona)
        labels = {"participant": session.participant, "condition": session.condition}
        return labels | {"persona": short_name(session.persona)}

    def _posture(self, key: str, state: JointState) -> dict[str, float]:
        joints = messages.read_joints(state).items()
        # JSON has no NaN, and a servo's tremor is not worth drawing.
        return {**self.values.get(key, {}), **{n: round(a, 4) for n, a in joints if abs(a) < 1e6}}

    def _offered(self, offer: msg.SkillSet) -> list[dict[str, Any]]:
        self._skills[offer.action] = [dataclasses.asdict(read_skill(s)) for s in offer.skills]
        return sorted((s for each in self._skills.values() for s in each), key=lambda s: s["name"])

    def _gesture(self, gesture: msg.Gesture) -> dict[str, Any]:
        self._gestured = self._node.loop.time()
        self.values["gesture"] = None  # The same one again is news too.
        return {
            "name": gesture.name,
            "target": _place(gesture.target) if gesture.name == msg.Gesture.POINT else None,
            "object_ids": list(gesture.object_ids),
        }

    def _on_user(self, user: msg.User) -> None:
        hand = _place(user.hand) if user.hand_seen else None
        self.set("user", {"face": _place(user.face), "hand": hand} if user.present else None)
        pixels = zip(user.keypoint_names, user.pixels, strict=False)
        points = {name: [round(at.x, 3), round(at.y, 3)] for name, at in pixels}
        self.set("skeleton", {"camera": user.camera, "points": points} if user.present else None)

    def _on_log(self, log: Log) -> None:
        namespace, _, name = log.name.rpartition(".")
        ours = self._node.ros.get_namespace().strip("/") == namespace.replace(".", "/")
        if ours and log.level >= Log.WARN:
            self._health.warn(name, log.msg, self._node.loop.time())


def _targets(things: list[TableObject], avatar: bool) -> list[tuple[str, str]]:
    """Each object as a tag names it, and as the operator's menu does."""
    if not avatar:
        return [(selector, selector) for selector in in_tags(things)]
    # The avatar walks about, so left and right would not hold. Its ids do.
    names = [called(thing) for thing in things]
    return sorted(
        (str(thing.id), name if names.count(name) == 1 else f"{name} ({thing.id})")
        for thing, name in zip(things, names, strict=True)
    )


def _body(state: msg.BodyState) -> dict[str, Any]:
    return {"refusal": state.refusal, "disabled": state.disabled, "dry_run": state.dry_run}


def _place(point: Any) -> dict[str, float]:
    return {axis: round(getattr(point, axis), 4) for axis in "xyz"}


def _listed(objects: list[msg.TableObject]) -> list[dict[str, Any]]:
    return [
        {"id": thing.id, "name": thing.name}
        | _place(thing.position)
        | {"size": list(_place(thing.size).values()), "attributes": list(thing.attributes)}
        for thing in objects
    ]
