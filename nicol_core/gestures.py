"""The user's gestures, and the sentence on `status` that tells of each."""

from typing import Literal

Name = Literal["wave", "grasp", "pause", "stop", "point", "arrive", "leave"]

SENTENCES: dict[Name, str] = {
    "wave": "The user waves at me.",
    "grasp": "The user makes a grasping motion on the table.",
    "pause": "The user signals a pause.",
    "stop": "The user raises a hand to stop me.",
    "arrive": "A user has come to the table.",
    "leave": "The user has left.",
}
