"""Gets the models ready before the nodes start, where the user can see the progress."""

from nicol_core.profiles import Profile


def prepare_models(profile: Profile, sight: bool = True) -> None:
    """Also fills in `objects.examples` if it is empty."""
    from nicol_actions.speech.voice import VoiceSettings, fetch_voice
    from nicol_app.examples import simulator_examples
    from nicol_chat.llm.weights import gguf_file
    from nicol_perception.hearing.backends import fetch_engine
    from nicol_perception.hearing.settings import HearingSettings
    from nicol_perception.objects.backends import ObjectSettings, fetch_model
    from nicol_perception.people.backends import fetch_pose_model
    from nicol_perception.people.pose import PoseSettings

    if not profile["chat_manager"]["llm"]:
        gguf_file(profile["llm"]["model"])
    fetch_voice(VoiceSettings(**profile["speech"]))
    fetch_engine(HearingSettings(**profile["asr"]))
    if not sight:
        return
    fetch_pose_model(PoseSettings(*(profile["people"][k] for k in ("backend", "model", "device"))))
    fetch_model(objects := ObjectSettings(**profile["objects"]))
    if not objects.examples and (examples := simulator_examples(objects)).is_file():
        profile["objects"]["examples"] = str(examples)
