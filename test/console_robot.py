"""A stand-in for the robot behind the console."""

from nicol_core.errors import NicolError


class Robot:
    def __init__(self):
        self.got = []

    async def converse(self, utterance):
        self.got.append(utterance)
        return []

    async def enable(self, enabled):
        self.got.append(enabled)

    async def set_scene(self, objects):
        self.got.append(objects)

    async def set_vocabulary(self, names):
        if not names:
            raise NicolError("It needs a name.")
        self.got.append(names)

    def stop(self):
        self.got.append("stop")

    def mute(self, what, muted):
        self.got.append((what, muted))

    async def reset(self, *labels):
        self.got.append(labels)

    async def act(self, skill, arguments):
        self.got.append((skill, arguments))
        return []

    operate = teach = None

    def state(self):
        return {"ready": True}

    async def edit_scene(self, thing, remove=False):
        self.got.append((thing.id, thing.position[:2], remove))
        return "prop9"

    async def forget(self, name):
        self.got.append(name)
