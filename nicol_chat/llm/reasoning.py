"""Takes a model's reasoning out of its reply, however the reply is cut into pieces."""

import regex

_WORD = r"(?i:(?:\w{1,9}:)?(?:think|thinking|thought|reasoning|analysis|scratchpad))"
_BEGINNINGS = (
    f"<{_WORD}>",
    r"\[THINK\]",
    "◁think▷",
    r"<\|(?:begin_of_thought|START_THINKING)\|>",
    r"<\|channel\|>(?:analysis|commentary)",
    r"<\|channel>",
)
_ENDS = (
    f"</{_WORD}>",
    r"\[/THINK\]",
    "◁/think▷",
    r"<\|(?:end_of_thought|END_THINKING)\|>",
    r"<\|channel\|>final<\|message\|>",
    r"<channel\|>",
)
_FRAMES = (r"<\|start\|>assistant", r"<\|(?!channel\|)\w{1,30}\|>", "</?(?:answer|response)>")
_MARKER = regex.compile(
    f"(?P<begin>{'|'.join(_BEGINNINGS)})|(?P<end>{'|'.join(_ENDS)})|{'|'.join(_FRAMES)}"
)


class ReasoningFilter:
    """Takes the reasoning out of one reply.

    Some chat templates open the reasoning in the prompt, so that the reply holds only its end.
    With `wary`, text is held back until a marker or the reply's end shows what it is.
    """

    def __init__(self, wary: bool) -> None:
        self.reasoned = False
        self.began_inside = False  # An end has come without a beginning.
        self._holding, self._inside = wary, False
        self._unread = self._held = ""

    def feed(self, piece: str) -> str:
        """Return as much of the answer as is certain by now."""
        self._unread += piece
        while (marker := _MARKER.search(self._unread, partial=True)) and not marker.partial:
            self._take(self._unread[: marker.start()])
            self._unread = self._unread[marker.end() :]
            if marker["begin"]:
                self._inside = self.reasoned = True
                self._holding &= bool(self._held.strip())  # One at the very start settles it.
            elif marker["end"]:
                if not self._inside:
                    self._held, self._holding, self.began_inside = "", False, True
                self._inside, self.reasoned = False, True
        certain = marker.start() if marker else len(self._unread)
        self._take(self._unread[:certain])
        self._unread = self._unread[certain:]
        if self._holding:
            return ""
        answer, self._held = self._held, ""
        return answer

    def note_separate_reasoning(self) -> None:
        """The server sends the reasoning in a field of its own, so the text is all answer."""
        self.reasoned, self._holding = True, False

    def finish(self, cut_off: bool) -> str:
        """The rest. What was held back and then cut off may be reasoning, and is dropped."""
        self._take(self._unread)
        return "" if cut_off and self._holding else self._held

    def _take(self, text: str) -> None:
        if not self._inside:
            self._held += text
