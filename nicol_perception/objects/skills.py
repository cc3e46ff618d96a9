"""The skills of sight. Importing them needs neither ROS nor a model."""

from typing import Protocol

from nicol_core.skills import skill


class Learner(Protocol):
    async def learn(self, name: str) -> None: ...

    async def forget(self, name: str) -> None: ...


@skill(example="<learn(lucky coin)>")
async def learn(pupil: Learner, name: str) -> None:
    """Learn the name of an object."""
    await pupil.learn(name)


@skill(example="<forget(lucky coin)>")
async def forget(pupil: Learner, name: str) -> None:
    """Forget a learned name."""
    await pupil.forget(name)


SKILLS = (learn, forget)
