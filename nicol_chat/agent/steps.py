"""The steps of a plan that need no body. They are declared as skills are, and act on the turn."""

from dataclasses import replace
from typing import Literal

from nicol_chat.agent.executor import ASK
from nicol_chat.agent.games import Guessing, SecretObject
from nicol_chat.agent.grounding import BadTagError, listed_arguments
from nicol_chat.agent.task import Task
from nicol_chat.agent.waiting import LONGEST_WAIT, Waiting
from nicol_chat.memory.memory import NOTHING_RECALLED
from nicol_chat.scene.names import introduced, resembling, spoken
from nicol_chat.scene.resolve import AbsentError
from nicol_chat.scene.whereabouts import answer_about_place, arrangement
from nicol_chat.understanding.asides import MOST_JUDGED
from nicol_chat.wording import listed, words_of
from nicol_core.scene import TableObject
from nicol_core.skills import HaltError, Skill, skill

_MOST_NAMED = 6
_HELPS = 0.8  # the least chance
_QUOTED = 250  # characters
_BUT = "all but "
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}


@skill(example="<talk()>")
async def talk(task: Task) -> None:
    """Words are enough."""


@skill(example="<cannot()>")
async def cannot(task: Task) -> None:
    """No skill does that deed."""
    task.tell("I have no skill for that, so I do nothing.", opening="Sorry, I cannot")


@skill(example="<refuse()>")
async def refuse(task: Task) -> None:
    """It could harm somebody."""
    task.tell("That could do harm, so I do nothing.", opening="No, I will not")


@skill(example="<unknown()>")
async def unknown(task: Task) -> None:
    """The robot cannot see or know that."""
    task.tell_unknown("I have no way to see or know that.")


@skill(example="<offer(cup)>")
async def offer(task: Task, target: str) -> None:
    """Offer what would help with the user's need or trouble."""
    if things := task.scene().matches(target) or await _most_helpful(task):
        await task.say(f"Would you like {spoken(things[:1])[0]}?")
    else:
        task.tell("Nothing on the table would help with that.")


async def _most_helpful(task: Task) -> list[TableObject]:
    """The planner may name the ideal thing, while another on the table would do."""
    question = f'Somebody says "{task.heard[-_QUOTED:]}" Would it help them?'
    things = list(task.scene().labels)[:MOST_JUDGED]
    chances = {t: await task.asides.holds_for(question, f"the {t.full_name}") for t in things}
    return sorted((t for t in things if chances[t] > _HELPS), key=lambda t: -chances[t])


@skill(example="<count(cup)>")
async def count(task: Task, objects: str) -> None:
    """Count these objects, or all but these, or tell whether there is one."""
    selectors = listed_arguments(objects.removeprefix(_BUT))
    meant = {thing.id for each in selectors for thing in await task.of_kind(each)}
    scene = task.scene()
    if objects == selectors[0] and (answer := answer_about_place(scene, objects)):
        await task.say(answer)
        return
    things = [thing for thing in scene.labels if (thing.id in meant) != objects.startswith(_BUT)]
    if not things:
        absence = scene.absence(selectors[0] if len(selectors) == 1 and not meant else "")
        if task.venue:  # "Is there a lift?" may not be about the table.
            task.tell(absence)
            task.asks_about_venue = True
        else:
            await task.say(absence)
    else:
        names = f": {listed(introduced(things))}" if len(things) <= _MOST_NAMED else ""
        await task.say(f"I count {len(things)}{names}.")


@skill(example="<where(cup)>")
async def where(task: Task, target: str) -> None:
    """Tell where it is, or what is at a place."""
    target = "thing" if target == "table" else target
    if not task.scene().matches(target):
        await task.look_again()
    scene = task.scene()
    if (
        task.asks_contents
        and "[" not in target
        and any(t.solid.hollow for t in scene.matches(target))
    ):
        target = f"thing [inside {target}]"
    if answer := answer_about_place(scene, target):
        await task.say(answer)
        return
    if target == "thing" and not task.robot.view and 1 < len(scene.labels) <= _MOST_NAMED:
        in_a_row = sorted(scene.labels, key=lambda thing: -scene.user.sees(thing.position)[1])
        await task.say(f"From your left to your right, I see {listed(introduced(in_a_row))}.")
        return
    things = scene.matches(target) or scene.matches(f"thing [{target}]")  # It may be a bare place.
    things = things or resembling(target, list(scene.labels))
    name, bracket, place = target.partition(" [")
    if not (things or scene.matches(name)):  # It may be a kind, as in "fruit [nearest to user]".
        kind = replace(scene, labels={t: scene.labels[t] for t in await task.of_kind(name)})
        things = kind.matches(f"thing{bracket}{place}")
    if not things:
        task.tell_unknown(f"I see no such thing {scene.where}, and nothing beyond.")
        return
    if not task.robot.view and len(told := arrangement(list(scene.labels), things)) == len(things):
        await task.say(" ".join(told))
        return
    task.tell(f"That is {listed(introduced(things[:_MOST_NAMED]))}. {task.places(things)}")


@skill(example="<note(job)>")
async def note(task: Task, topics: str) -> None:
    """Remember a fact that the user has just stated, by its topics."""
    task.memory.note(listed_arguments(topics))


@skill(example="<recall(job)>")
async def recall(task: Task, keywords: str) -> None:
    """Look up what was said or done earlier."""
    task.recalled = task.memory.recall(keywords, task.heard)
    if task.recalled == NOTHING_RECALLED and task.venue:
        task.tell_unknown(task.recalled)
    else:
        task.tell(task.recalled)


@skill(example="<when(the user says so)>")
async def when(task: Task, condition: str) -> None:
    """Keep the next steps until that happens."""
    task.waiting = Waiting(condition, task.now + LONGEST_WAIT, task.now)


@skill(example="<after(2, minutes)>")
async def after(task: Task, amount: float, unit: Literal["seconds", "minutes", "hours"]) -> None:
    """Keep the next steps for so long."""
    seconds = amount * _SECONDS[unit]
    if not 0 <= seconds <= LONGEST_WAIT:
        raise HaltError("I can wait for an hour at most.")
    task.waiting = Waiting("", task.now + seconds, task.now)


@skill(example="<remind(to drink)>")
async def remind(task: Task, matter: str) -> None:
    """Remind the user, after a wait."""
    await task.say(f"You asked me to remind you {matter}.")


@skill(example="<cancel()>")
async def cancel(task: Task) -> None:
    """Drop the steps that were kept."""
    if task.situation.agenda.clear():
        task.tell("I have dropped what I was to do later.")


@skill(example="<seen(cup, 3)>")
async def seen(task: Task, thing: str) -> None:
    """Do the next steps only if it is there; a number after it means at least so many."""
    selector, *least = listed_arguments(thing) or [""]
    if least and not least[0].isdecimal():
        raise BadTagError("The second argument must be a number.")
    found = len(await task.of_kind(selector))
    task.skipping = found < int(least[0] if least else 1)
    await task.think(f"Looking for {selector}, I find {found or 'none'}.")


@skill(example="<else()>")
async def otherwise(task: Task) -> None:
    """Otherwise do the next steps."""
    task.skipping = not task.skipping


@skill(example="<again()>")
async def again(task: Task) -> None:
    """Plan again, once the result is known."""
    task.outdated = True


@skill(example=f"<{ASK}(Which way?)>")
async def ask(task: Task, question: str) -> None:
    """Ask the user when something is unclear."""
    await task.executor.ask(question)


@skill(example="<guess()>")
async def guess(task: Task) -> None:
    """Start a game in which the robot guesses."""
    game = task.situation.game = Guessing()
    question = await game.ask(_playthings(task), task.asides)
    await _hand_over(task, f"All right, keep one of these things in mind. {question}")


@skill(example="<solve(blue)>")
async def solve(task: Task, clue: str) -> None:
    """Guess from the user's I spy clue: a letter, a colour or a kind."""
    things = _playthings(task)
    if len(clue) == 1:
        fitting = [t for t in things if any(w[0] == clue.lower() for w in words_of(t.full_name))]
    else:
        fitting = await task.of_kind(clue)
    game = task.situation.game = Guessing.with_clue(fitting, things)
    await _hand_over(task, await game.ask(things, task.asides))


@skill(example="<hide()>")
async def hide(task: Task) -> None:
    """Start a game in which the user guesses."""
    task.situation.game = SecretObject.among(_playthings(task))
    await _hand_over(task, "I am thinking of one of these things. Ask me yes-or-no questions!")


@skill(example="<spy()>")
async def spy(task: Task) -> None:
    """The robot gives an I spy clue."""
    game = task.situation.game = SecretObject.among(_playthings(task))
    await _hand_over(task, f"I spy with my little eye something {game.clue()}.")


async def _hand_over(task: Task, words: str) -> None:
    """The next move is the user's, so the plan ends here."""
    task.executor.question = words
    await task.say(words)


def _playthings(task: Task) -> list[TableObject]:
    if not (things := list(task.scene().labels)):
        raise AbsentError("I see nothing to play with.")
    return things


IF, ELSE, QUESTION = (
    seen,
    replace(otherwise, name="else"),
    replace(ask, name=ASK),
)
ANSWERS = (talk, cannot, refuse, unknown, count, where)
AT_THE_TABLE = (offer, guess, solve, hide, spy)
MEMORY = (note, recall)
LATER = (when, after, remind, cancel)
DELIBERATION = (IF, ELSE, again, QUESTION)
NEVER_FIRST = (ELSE, again, remind)
INLINE: tuple[Skill, ...] = (note, *LATER, QUESTION)  # A capable model does the rest in words.
