"""How the robot weighs the answers in Guess My Object."""

from fakes import Robot, speech, talk, turns

from nicol_chat.llm.port import Decision, Token


def test_after_a_wrong_guess_it_tries_what_was_least_surely_ruled_out():
    is_round = {"apple": 0.999, "banana": 0.1, "pear": 0.92}

    def answer(asked):
        if "tells these apart" in asked:
            return "Is it round?"
        chance = next(chance for name, chance in is_round.items() if name in asked)
        word = "yes" if chance > 0.5 else "no"
        return Decision(word, tokens=(Token(word, max(chance, 1 - chance)),))

    conversation, _ = talk(Robot(*is_round), plans=["guess"], asides=answer)
    said = [speech(turns(conversation, text)) for text in ("Guess my object.", "No.", "No.")]
    assert said[1:] == ["Is it the banana?", "Is it the pear?"]
