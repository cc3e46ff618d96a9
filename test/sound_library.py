"""A stand-in for the sounddevice library."""

from functools import partial
from types import SimpleNamespace

import numpy as np


class PortAudioError(Exception):
    pass


def device(name, inputs=0, outputs=0, rate=48_000, claims=None):
    """It takes only this rate and these numbers of channels, whatever rate it claims."""
    return {
        "name": name,
        "max_input_channels": inputs,
        "max_output_channels": outputs,
        "default_samplerate": float(claims or rate),
        "rate": rate,
    }


class Stream:
    def __init__(self, library, kind, device, samplerate, channels, blocksize, callback, **_):
        offered = library.listed[device]
        if offered not in library.plugged:
            raise PortAudioError("Device unavailable", -9985)
        if (samplerate, channels) != (offered["rate"], offered[f"max_{kind}_channels"]):
            raise PortAudioError("Invalid sample rate or number of channels", -9997)
        self._open, self._kind = library.open, kind
        self._shape, self._callback = (blocksize, channels), callback

    def start(self):
        assert self._kind not in self._open
        self._open[self._kind] = self

    def close(self):
        del self._open[self._kind]

    def run(self, blocks=1, fill=9.0):
        """PortAudio hands over buffers that still hold something."""
        buffers = [np.full(self._shape, fill, np.float32) for _ in range(blocks)]
        for buffer in buffers:
            self._callback(buffer, len(buffer), None, None)
        return np.concatenate(buffers)


class Library:
    """Like PortAudio, it lists what was plugged in when it started."""

    PortAudioError = PortAudioError

    def __init__(self, *devices):
        self.open, self.searches = {}, 0
        self.InputStream = partial(Stream, self, "input")
        self.OutputStream = partial(Stream, self, "output")
        self.default = SimpleNamespace(device={"input": 1, "output": 2})
        self.plug(*devices)

    def plug(self, *devices):
        self.plugged, self.listed, self._initialized = list(devices), list(devices), 1

    def query_devices(self):
        return [each | {"index": index} for index, each in enumerate(self.listed)]

    def _terminate(self):
        assert not self.open

    def _initialize(self):
        self.searches += 1
        self.listed = list(self.plugged)
