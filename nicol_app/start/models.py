"""Gets the models ready before the nodes start, where the user can see the progress."""

from collections.abc import Collection
from dataclasses import replace

from nicol_app.start.terminal import tell
from nicol_core.languages import ENGLISH, find_language
from nicol_core.models import DownloadError
from nicol_core.profiles import Profile
from nicol_core.settings.conversation import ChatSettings


def prepare_models(profile: Profile, nodes: Collection[str]) -> None:
    """Fetch the models of `nodes`, but the LLM. Also fills in `objects.examples` if it is empty."""
    if "speech" in nodes:
        _prepare_voice(profile)
    if "asr" in nodes:
        from nicol_core.settings.perception import HearingSettings
        from nicol_perception.hearing.backends import fetch_engine

        fetch_engine(HearingSettings(**profile["asr"]))
    if "people" in nodes:
        from nicol_core.settings.perception import PeopleSettings
        from nicol_perception.people.backends import fetch_pose_model

        fetch_pose_model(PeopleSettings(**profile["people"]))
    # A chat manager without sight beside it fetches this when it is first asked.
    if {"chat_manager", "objects"} <= set(nodes) and ChatSettings(
        **profile["chat_manager"]
    ).describes:
        from nicol_chat.pictures.smolvlm import smolvlm_folder

        smolvlm_folder()
    if "objects" in nodes:
        from nicol_app.start.examples import simulator_examples
        from nicol_core.settings.perception import ObjectSettings
        from nicol_perception.objects.backends import fetch_model

        fetch_model(objects := ObjectSettings(**profile["objects"]))
        if not objects.examples and (examples := simulator_examples(objects)).is_file():
            profile["objects"]["examples"] = str(examples)


def _prepare_voice(profile: Profile) -> None:
    """Another language takes its own voice, unless the profile has chosen one."""
    from nicol_actions.speech.voice import fetch_voice
    from nicol_core.settings.actions import VoiceSettings

    speech, code = profile["speech"], profile["chat_manager"]["language"]
    if code != ENGLISH and speech["backend"] == "piper":
        language = find_language(code)
        if not speech["voice"]:
            try:
                fetch_voice(replace(VoiceSettings(**speech), voice=language.voice))
                speech["voice"] = language.voice
            except DownloadError as error:
                tell(f"{error} The English voice speaks {language.name} instead.")
        if not speech["voice"].startswith(f"{code}_"):
            speech["language"] = code
    fetch_voice(VoiceSettings(**speech))
