"""The settings of hearing and sight, and of the devices that feed them."""

from typing import Annotated, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from nicol_core.settings.fields import (
    SECTION,
    ComputeDevice,
    File,
    Mark,
    Names,
    Triple,
    Wiring,
    between,
)

# fmt: off
WhisperLanguage = Literal[
    "auto", "af", "am", "ar", "as", "az", "ba", "be", "bg", "bn", "bo", "br", "bs", "ca", "cs",
    "cy", "da", "de", "el", "en", "es", "et", "eu", "fa", "fi", "fo", "fr", "gl", "gu", "ha",
    "haw", "he", "hi", "hr", "ht", "hu", "hy", "id", "is", "it", "ja", "jw", "ka", "kk", "km",
    "kn", "ko", "la", "lb", "ln", "lo", "lt", "lv", "mg", "mi", "mk", "ml", "mn", "mr", "ms",
    "mt", "my", "ne", "nl", "nn", "no", "oc", "pa", "pl", "ps", "pt", "ro", "ru", "sa", "sd",
    "si", "sk", "sl", "sn", "so", "sq", "sr", "su", "sv", "sw", "ta", "te", "tg", "th", "tk",
    "tl", "tr", "tt", "uk", "ur", "uz", "vi", "yi", "yo", "yue", "zh",
]
_VOCABULARY = [
    "apple", "avocado", "bag of chips", "banana", "baseball", "battery", "book", "bottle", "bowl",
    "bread", "broccoli", "cake", "calculator", "camera", "candle", "carrot", "cell phone",
    "cereal box", "chocolate bar", "clock", "coin", "comb", "computer keyboard", "computer mouse",
    "cookie", "cucumber", "cup", "dice", "donut", "egg", "eraser", "eyeglasses", "flashlight",
    "fork", "glove", "glue stick", "grapes", "hammer", "hat", "headphones", "hot dog", "jar",
    "jello box", "keys", "kiwi", "knife", "laptop", "lego brick", "lemon", "marker", "mug",
    "notebook", "onion", "orange", "padlock", "peach", "pear", "pen", "pencil", "pizza", "plate",
    "pliers", "plum", "potato", "power drill", "remote control", "roll of tape", "rubber duck",
    "rubik's cube", "ruler", "sandwich", "scissors", "screwdriver", "soda can", "spatula",
    "sponge", "spoon", "stapler", "strawberry", "teapot", "teddy bear", "tennis ball", "tomato",
    "tomato soup can", "toothbrush", "toy car", "vase", "wallet", "wine glass", "wooden block",
    "wrench", "wristwatch",
]
# fmt: on


@dataclass(frozen=True, config=SECTION)
class SoundSettings:
    microphone: str = ""
    """`default`, or part of a device's name. If it is empty, the browser's is used."""
    speaker: str = ""
    """`default`, or part of a device's name. If it is empty, the browser's is used."""


@dataclass(frozen=True, config=SECTION)
class CameraSettings:
    source: File = ""
    """A webcam (0, /dev/video2) or a video file that shows the user."""
    wait_for: Wiring[Names] = Field(default=[""])
    """The nodes that must be ready before a video plays."""


@dataclass(frozen=True, config=SECTION)
class HearingSettings:
    backend: Literal["faster-whisper", "openai-whisper"] = "faster-whisper"
    """openai-whisper needs its extra."""
    model: File = "openai/whisper-base"
    """A Whisper model's name or repository, or a .pt file."""
    device: ComputeDevice = "auto"
    """auto uses the GPU if it works."""
    language: WhisperLanguage = "en"
    """What users speak, as Whisper's code."""
    translate: bool = True
    """Have Whisper translate other languages into English, which is understood best."""
    short_window: bool = True
    """If false, every utterance is padded to Whisper's 30 s."""
    bias: bool = True
    """Hear the names of the objects on the table more readily."""
    silence: Annotated[float, between(0.1, 30, "s")] = 1.5
    """The pause that ends an utterance, whatever its words."""
    early: bool = True
    """Recognise during speech, and end sooner when the words sound finished."""
    mode: Literal["open", "half_duplex", "push_to_talk"] = "open"
    """half_duplex hears only "stop" during a turn."""
    engaged_only: bool = False
    """Hear only someone who is seen facing the robot, and is louder than the room."""
    wake_name: str = ""
    """A name such as NICOL. If there is one, speech is answered only once it has been said."""


@dataclass(frozen=True, config=SECTION)
class ObjectSettings:
    backend: Literal["owlvit", "ultralytics"] = "owlvit"
    """ultralytics needs its extra."""
    model: File = ""
    """For ultralytics, a model's name or file. If it is empty, the back end's own."""
    namer: Literal["siglip", "detector"] = "siglip"
    """siglip names each thing from a close-up of it. detector leaves that to the back end."""
    device: ComputeDevice = "auto"
    """auto uses the GPU if it works."""
    threshold: Annotated[float, between(0.001, 1)] = 0.15
    """The least score for a name in a photo, or from the detector."""
    examples: File = ""
    """A file of image embeddings. If it is empty, those of the simulator's objects."""
    taught: File = ""
    """The folder of what users have taught. If it is empty, `taught` in the data folder."""
    visitors: bool = False
    """Forget what was taught in a conversation when it ends."""
    vocabulary: Annotated[Names, Mark.LIVE] = Field(default=_VOCABULARY)
    """The names to look for, as free text."""


@dataclass(frozen=True, config=SECTION)
class PeopleSettings:
    backend: Literal["blazepose", "ultralytics", "mmpose"] = "blazepose"
    """ultralytics and mmpose need their extras."""
    model: File = ""
    """A name or file for ultralytics, or a folder. If it is empty, the back end's own."""
    device: ComputeDevice = "auto"
    """auto uses the GPU if it works. blazepose always runs on the CPU."""
    camera_position: Triple[Annotated[float, between(-20, 20, "m")]] = Field(
        default=[0.1, 0.0, 1.3]
    )
    """Where a separate camera stands, in the world frame."""
    camera_rotation: Triple[Annotated[float, between(-6.3, 6.3, "rad")]] = Field(
        default=[0.0, 0.2, 0.0]
    )
    """That camera's roll, pitch (down) and yaw. At zero it looks at the user."""
    camera_fov: Annotated[float, between(0.1, 2.8, "rad")] = 1.15
    """Its field of view along the picture's longer side, if it sends no calibration."""
