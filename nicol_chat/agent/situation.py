"""All that one conversation knows. It can be pickled, and so outlasts a restart."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from nicol_chat.agent.games import Guessing, SecretObject
from nicol_chat.agent.history import History, SceneUpdate
from nicol_chat.agent.statuses import Statuses
from nicol_chat.agent.waiting import WaitingPlans
from nicol_chat.robot import Robot
from nicol_chat.scene.nameless import uncertainties
from nicol_chat.scene.names import Labels, spoken
from nicol_chat.scene.pointing import POINTS, Pointing, Pointings
from nicol_chat.scene.resolve import Referents
from nicol_chat.scene.sights import Sights
from nicol_chat.scene.table import ROBOT, USER
from nicol_chat.scene.view import scene_text, viewpoint
from nicol_chat.scene.whereabouts import arrangement
from nicol_chat.understanding.planner import Dialogue
from nicol_chat.wording import listed
from nicol_core.skills import Call

_MOST_DEEDS = 200


class Situation:
    def __init__(self, history_budget: int, clock: Callable[[], float]) -> None:
        self.history = History(history_budget, Statuses(clock))
        self.dialogue = Dialogue()
        self.labels, self.sights, self.pointings = Labels(), Sights(), Pointings(clock)
        self.agenda = WaitingPlans()
        self.game: Guessing | SecretObject | None = None
        self.deeds: deque[Call] = deque(maxlen=_MOST_DEEDS)
        self.heard = ""  # in the last turn
        self.overheard = ""  # the user's words, while an operator is to answer them
        self.doubted: str | int | None = None  # the id of the object that it has just asked about
        self.owned_up: set[tuple[str | int, str]] = set()  # ids and names, said to be doubtful
        self.table: Sequence[str] | None = None  # the labels, as the agenda last heard of them

    def scene(self, robot: Robot, pointing: Pointing | None = None) -> Referents:
        """The scene as it is now. The avatar's also holds what it has seen earlier."""
        last = next((call for call in reversed(self.deeds) if call.objects), None)
        handled = [last.objects[0].id] if last else []  # What it was put beside is not "it".
        self.sights.look(robot.view)
        if view := self.sights.view:
            labels = {thing: str(thing.id) for thing in self.sights.known.values()}
            return Referents(labels, viewpoint(view), viewpoint(view), "here", None, handled)
        labels = self.labels(robot.objects)
        pointed = pointing.objects(labels) if pointing else None
        return Referents(labels, USER, ROBOT, "on the table", pointed, handled)

    def news(self, robot: Robot, colours: bool) -> SceneUpdate:
        """What the model that speaks has yet to be told."""
        self.sights.look(robot.view)
        if self.sights.view:
            news = self.history.news([scene := scene_text(self.sights.view)])
            return replace(news, update=scene if news.update else "")
        labels = self.labels(robot.objects)
        seen = [
            f"{label} {thing.colour}"
            for thing, label in labels.items()
            if colours and thing.colour and thing.colour not in label
        ]
        details = [f"Colours that I see: {', '.join(sorted(seen))}."] if seen else []
        return self.history.news(
            sorted(labels.values()),
            details + uncertainties(list(labels)) + arrangement(list(labels)),
        )


def pointing_note(scene: Referents, pointing: Pointing | None) -> list[str]:
    """One that came as a status is told as that."""
    if not pointing or pointing.sentence or scene.pointed is None:
        return []
    names = dict(zip(scene.labels, spoken(list(scene.labels)), strict=True))
    targets = listed([names[thing] for thing in scene.pointed], "or")
    return [f"{POINTS} at {targets or 'a bare place'}."]
