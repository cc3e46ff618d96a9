"""All of object sight but ROS: the watcher, with a vocabulary and lessons that can change."""

from collections.abc import Callable, Sequence

from nicol_core.errors import NicolError
from nicol_core.settings.perception import ObjectSettings
from nicol_core.skills import SkillError
from nicol_perception.objects.backends import open_examples, taught_folder
from nicol_perception.objects.lessons import Lesson, Lessons
from nicol_perception.objects.naming import Name, Namer
from nicol_perception.objects.portraits import PortraitModel
from nicol_perception.objects.proposals import ObjectModel
from nicol_perception.objects.teaching import PointingCue, meant
from nicol_perception.objects.vocabulary import Texts, check_name, check_vocabulary
from nicol_perception.objects.watcher import TableWatcher


class ObjectSight:
    """The objects on the table. It is not thread-safe."""

    def __init__(
        self,
        model: ObjectModel,
        settings: ObjectSettings,
        warn: Callable[[str], None],
        portraits: PortraitModel | None = None,
    ) -> None:
        self._texts, self._examples = Texts(model), open_examples(settings, model, portraits)
        self._portraits = portraits
        self._vocabulary, self._threshold = (
            check_vocabulary(settings.vocabulary),
            settings.threshold,
        )
        self._lessons = Lessons(taught_folder(settings), model, warn, portraits)
        # For the lessons of this run: the id of the thing, and how often it had changed by then.
        self._taught: dict[Lesson, tuple[str, int]] = {}
        self.watcher = TableWatcher(model, self._namer())

    def set_vocabulary(self, names: Sequence[str]) -> None:
        self._vocabulary = check_vocabulary(names)
        self._rename()

    @property
    def taught(self) -> list[str]:
        return list(dict.fromkeys(lesson.name for lesson in self._lessons.all))

    def learn(
        self, name: str, shown: PointingCue | str | None, now: float, visitor: bool = False
    ) -> None:
        """`shown` may be the thing's id. A visitor's lesson is not stored."""
        tracks = self.watcher.tracker.tracks
        if not isinstance(shown, str):
            track = meant(tracks, shown, now)
        elif found := [track for track in tracks if track.id == shown]:
            track = found[0]
        else:
            raise SkillError("I no longer see that object.")
        try:
            name = check_name(name)
            name = next((lesson.name for lesson in self._lessons.called(name)), name)
            lesson = self._lessons.add(name, track.sighting, keep=not visitor)
            self._taught[lesson] = thing = track.id, track.changes
            # A second name corrects the first, if the thing has surely not been swapped since.
            others = [e for e, at in self._taught.items() if at == thing and e.name != name]
            self._drop([each for each in others if not (visitor and each.file)])
        except NicolError as error:
            raise SkillError(str(error)) from None
        self._rename()

    def forget_visitors(self) -> None:
        if passing := [lesson for lesson in self._lessons.all if not lesson.file]:
            self._drop(passing)
            self._rename()

    def forget(self, name: str, visitor: bool = False) -> None:
        """A visitor cannot erase what is stored."""
        if not (lessons := self._lessons.called(name)):
            raise SkillError(f"Nobody has taught me the name {name}.")
        if visitor and not (lessons := [lesson for lesson in lessons if not lesson.file]):
            raise SkillError(f"Only my team may take the name {name} away.")
        try:
            self._drop(lessons)
        except NicolError as error:
            raise SkillError(str(error)) from None
        finally:
            self._rename()

    def _drop(self, lessons: Sequence[Lesson]) -> None:
        for lesson in lessons:
            self._lessons.remove(lesson)
            self._taught.pop(lesson, None)

    def _rename(self) -> None:
        self.watcher.use(self._namer())
        names = {identity: lesson.name for lesson, (identity, _) in self._taught.items()}
        for track in self.watcher.tracker.tracks:
            if track.id in names:
                track.rename(Name(names[track.id], 1.0))

    def _namer(self) -> Namer:
        looks = self._lessons.looks
        return Namer(
            self._texts, self._vocabulary, self._threshold, self._examples, looks, self._portraits
        )
