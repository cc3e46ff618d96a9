"""Words after a tag wait for its end. These tell the user at once what was understood.

They stay out of history: a model that has seen them makes the same promise with no tag after it.
"""

from collections.abc import Sequence

from nicol_chat.language.names import spoken
from nicol_chat.language.wishes import Wish
from nicol_chat.language.words import capitalised, listed

_ASSENTS = ("sure", "of course", "okay", "certainly")
_MOST_NAMED = 3


def announcement(wishes: Sequence[Wish], number: int) -> str:
    """Empty unless the grammar binds the reply to these objects. `number` varies the wording."""
    things = list(dict.fromkeys(thing for wish in wishes for thing in wish.meaning.objects))
    sure = all(wish.meaning.settled and not wish.optional and not wish.place for wish in wishes)
    if not (sure and any(wish.firm for wish in wishes) and 0 < len(things) <= _MOST_NAMED):
        return ""
    return f"{capitalised(listed(spoken(things)))}, {_ASSENTS[number % len(_ASSENTS)]}."
