import asyncio
import io

import av
import numpy as np
import pytest
import soundfile
import soxr
from fakes import now, run_virtually

from nicol_actions.speech.pronunciation import Pronunciation
from nicol_actions.speech.speaker import Speaker
from nicol_actions.speech.voice import open_voice
from nicol_app.cli.transcribe import run_transcribe
from nicol_core.audio import Sound, read_sound
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_core.settings.actions import VoiceSettings
from nicol_perception.hearing.utterances import Segmenter


def recording(samples, rate, subtype="PCM_16", kind="WAV"):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=kind)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT"])
def test_any_wav_becomes_the_same_mono_sound(rate, subtype):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * rate) / rate)
    sound = read_sound(recording(np.c_[tone, tone], rate, subtype), longest=10)
    expected = 0.5 * np.sin(2 * np.pi * 440 * np.arange(32000) / 16000)
    assert sound.rate == 16000 and np.abs(sound.samples - expected)[500:-500].max() < 0.02


TONE = 0.5 * np.sin(2 * np.pi * 440 * np.arange(48000) / 48000)


def loudness(file):
    sound = read_sound(file, longest=10)
    assert sound.seconds == pytest.approx(1, abs=0.1)
    return float(np.std(sound.samples)) / np.std(TONE)


def test_channels_of_opposite_polarity_do_not_cancel():
    assert loudness(recording(np.c_[TONE, -TONE], 48000)) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("size", [b"\0" * 4, b"\xff" * 4])
def test_a_wav_whose_length_was_left_open_is_read_to_its_end(size):
    wav = recording(TONE, 48000).getvalue()
    assert loudness(io.BytesIO(wav[:4] + size + wav[8:40] + size + wav[44:])) > 0.98


@pytest.mark.parametrize(("kind", "codec"), [("ipod", "aac"), ("webm", "libopus")])
def test_recordings_of_phones_and_browsers_are_read(kind, codec):
    with av.open(file := io.BytesIO(), "w", format=kind) as sink:
        stream = sink.add_stream(codec, rate=48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(TONE[None].astype(np.float32), "flt", "mono")
        frame.sample_rate = 48000
        sink.mux([*stream.encode(frame), *stream.encode()])
    assert loudness(io.BytesIO(file.getvalue())) > 0.85


def test_a_playlist_does_not_open_the_file_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(recording(TONE, 48000).getvalue())
    with pytest.raises(NicolError, match="not a readable"):
        read_sound(io.BytesIO(b"ffconcat version 1.0\nfile other.wav\n"), longest=10)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("So 10 - 3 = 7.", "ten minus three equals seven"),
        ("So 6 * 7 = 42.", "six times seven"),
        ("It takes 5–10 minutes.", "five to ten"),
        ("It costs $3.50.", "three dollars fifty"),
        ("The lemon is 94 cm away.", "ninety four centimeters"),
        ("It is 3:45 pm in 1969.", "three forty five PM in nineteen sixty nine"),
        ("So 12 / 4 = 3.", "twelve divided by four"),
        ("That is $1,200.", "is one thousand two hundred dollars"),
        ("About 1,050 people.", "About one thousand and fifty people"),
        ("It costs £0.99.", "costs ninety nine pence"),
        ("It is 2 m away.", "two metres"),
        ("So 2^3 = 8 costs 50¢.", "to the power of three equals eight costs fifty cents"),
        ("Cats vs. dogs.", "Cats versus dogs"),
    ],
)
def test_numbers_are_said_as_a_person_would(written, said):
    assert said in Pronunciation()(written)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (io.BytesIO(b"RIFF but not really"), "not a readable"),
        (recording(np.zeros(0), 8000), "empty"),
        (recording(np.zeros(8000 * 11), 8000), "longer than 10"),
        (recording(np.zeros(5), 1), "sample rate"),
    ],
)
def test_a_bad_recording_is_refused(file, cause):
    with pytest.raises(NicolError, match=cause):
        read_sound(file, longest=10)


@pytest.mark.parametrize("chunk", [100, 512, 16000])
def test_utterances_span_short_pauses_and_skip_clicks(chunk):
    script = [(0, 1), (1, 0.05), (0, 1), (1, 1), (0, 0.3), (1, 1), (0, 1), (1, 0.5)]
    stream = np.concatenate([np.full(int(s * 16000), level, np.float32) for level, s in script])
    segmenter = Segmenter(lambda frame: frame.mean(), silence=0.6)
    found = [u for i in range(0, len(stream), chunk) for u in segmenter.feed(stream[i : i + chunk])]
    assert [u.samples().sum() / 16000 for u in found] == pytest.approx([2.0, 0.5], abs=0.04)
    assert [utterance.over for utterance in found] == [True, False]


def test_endless_speech_is_cut_in_a_pause_before_the_window_is_full():
    phrase = np.r_[np.ones(32000), np.zeros(3200)].astype(np.float32)
    found = Segmenter(lambda frame: frame.mean(), silence=1.5).feed(np.tile(phrase, 30))
    assert all(u.seconds < 30 and u.samples()[-1] == 0 for u in found) and len(found) == 3
    assert sum(u.samples().sum() for u in found) == pytest.approx(30 * 32000, rel=0.001)


class Loudspeaker(list):
    def play(self, sound, text):
        self.append((text, sound.seconds))

    def flush(self):
        self.append("flush")


def test_an_interruption_flushes_the_device_and_the_sentences_that_are_queued():
    log, synthesised, played = Loudspeaker(), [], []
    speaker = Speaker(lambda text: synthesised.append(text) or Sound(np.ones(20), 10), log)

    async def scenario():
        sentences = ["One.", "Two and so on.", "Three.", "Four.", "Five."]
        for sentence in sentences:
            speaker.prepare(sentence)
        await speaker.say("One.", lambda _: None)
        assert now() == 2
        second = asyncio.create_task(speaker.say(sentences[1], played.append))
        while len(log) < 2:
            await asyncio.sleep(0)
        await asyncio.sleep(1.2)
        second.cancel()
        await asyncio.sleep(10)

    run_virtually(scenario())
    assert log == [("One.", 2), ("Two and so on.", 2), "flush"] and played[-1] == "Two and"
    assert synthesised.count("One.") == 1


def test_an_emoji_is_not_synthesised_and_silence_before_a_sentence_is_not_played():
    log, synthesised = Loudspeaker(), []
    sound = Sound(np.r_[np.zeros(1000), np.ones(1000)], 1000)
    speaker = Speaker(lambda text: synthesised.append(text) or sound, log)
    for text in ("🎉", "Yes."):
        run_virtually(speaker.say(text, lambda _: None))
    assert synthesised == ["Yes."] and log == [("Yes.", 1.02)]


@pytest.mark.models
def test_the_voice_is_understood_and_noise_gives_no_words(tmp_path, capsys):
    profile, sentence = load_profile(), "there is a green apple on the table in front of you"
    sound = open_voice(VoiceSettings(**profile["speech"]))(sentence)
    stereo = np.tile(soxr.resample(sound.samples, sound.rate, 48000)[:, None], 2)
    soundfile.write(tmp_path / "speech.flac", stereo, 48000, "PCM_24")
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 32000), 16000)
    assert run_transcribe(profile, [tmp_path / "noise.wav", tmp_path / "speech.flac"]) == 0
    noise, speech = capsys.readouterr().out.lower().splitlines()
    # Piper speaks differently each time.
    assert noise == "" and sum(word in speech.split() for word in sentence.split()) >= 8
