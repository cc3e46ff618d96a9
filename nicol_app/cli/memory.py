"""`nicol memory`: lists or erases what is kept across restarts."""

import json
import sys

from nicol_chat.memory.memory import listing, memory_path
from nicol_chat.memory.store import MemoryFile
from nicol_core.profiles import Profile
from nicol_core.settings.conversation import ChatSettings


def run_memory(profile: Profile, erase: bool, as_json: bool) -> int:
    """Whatever the profile's `memory`, since `--remember` may have written the file."""
    file = MemoryFile(memory_path(ChatSettings(**profile["chat_manager"])))
    if erase:
        count = file.erase()
        print(f"Erased {count} {'entry' if count == 1 else 'entries'}.", file=sys.stderr)
    entries = listing(file.read())
    if as_json:
        print(json.dumps(entries))
        return 0
    for entry in entries:
        print(f"{entry['time'][:16].replace('T', ' ')}  {entry['kind']:8}  {entry['text']}")
    if not entries and not erase:
        print(
            f"Nothing is kept in {file.path}. To keep it, start with --remember.", file=sys.stderr
        )
    return 0
