"""Ends a node whose loop has stopped running, even if a library holds the GIL."""

import contextlib
import faulthandler
import os
import signal
import subprocess

HUNG_SIGNAL = signal.SIGUSR2

_READY = 20  # s in which the loop of a ready node has not run
_STARTING = 300  # the same before that, when a model may be loading with the GIL
# It counts its own one-second waits and reads no clock, so a pause of the whole machine counts as
# one second. Time in which the node is stopped does not count at all. It ends with the pipe.
_SCRIPT = f"""
read -r -n 1 sign || exit
[[ $sign == r ]] && left=$1 || left=$2
while true; do
    if read -r -n 1 -t 1 sign; then
        [[ $sign == r ]] && left=$1 || left=$2
    elif (( $? <= 128 )); then
        exit
    elif [[ $(</proc/$PPID/stat) != *") "[Tt]" "* ]] && (( --left <= 0 )); then
        echo "It has hung; each thread's place follows." >&2
        kill -{int(HUNG_SIGNAL)} $PPID
        exit
    fi
done
"""


class Watchdog:
    def __init__(self, ready: int = _READY, starting: int = _STARTING) -> None:
        """The seconds that it waits for a node in each state, from the first `feed` on."""
        faulthandler.register(HUNG_SIGNAL, chain=True)  # Prints the threads, and then dies of it.
        reading, self._pipe = os.pipe()
        os.set_blocking(self._pipe, False)
        command = ["bash", "-c", _SCRIPT, "nicol-watchdog", str(ready), str(starting)]
        self._process = subprocess.Popen(command, stdin=reading)
        os.close(reading)

    def feed(self, ready: bool) -> None:
        with contextlib.suppress(BlockingIOError, BrokenPipeError):  # Ctrl-C ends it first.
            os.write(self._pipe, b"r" if ready else b"s")
