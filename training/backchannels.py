"""Trains the model that tells a listener's "mm-hm" from words that take the turn. Seconds."""

import json
import random
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from nicol_chat.understanding.backchannels import WEIGHTS, features
from nicol_chat.wording import words_of

DATA = Path(__file__).parent / "data"
OTHER_TALK = ("requests.tsv", "talk.tsv", "visitors.tsv", "handling.tsv")
PENALTY = 0.3  # on the squares of the weights
LEAST_WEIGHT = 0.01  # of a feature that is kept


def lines(name: str) -> list[list[str]]:
    rows = [line.split("\t") for line in (DATA / name).read_text(encoding="utf-8").splitlines()]
    return [row for row in rows if len(row) == 2]


def examples() -> list[tuple[str, bool]]:
    """Backchannels come in chains. Followed by anything else, they take the turn."""
    chance, own = random.Random(0), lines("backchannels.tsv")
    listening = [text for label, text in own if label == "listens"]
    taking = [text for label, text in own if label == "takes"]
    known = {tuple(words_of(text)) for text in listening}
    beginnings = [
        " ".join(words)
        for name in OTHER_TALK
        for label, text in lines(name)
        if label != "depends"
        if (words := tuple(words_of(text)[: chance.randint(2, 5)])) not in known
    ]
    short = [text for text in listening if len(words_of(text)) == 1]
    yes = listening * 8 + [
        f"{chance.choice(short)} {chance.choice(listening)}" for _ in range(2500)
    ]
    no = taking * 8 + chance.sample(beginnings, 5000)
    no += [f"{chance.choice(short)} {chance.choice(no)}" for _ in range(3500)]
    return [(text, True) for text in yes] + [(text, False) for text in no]


def main() -> None:
    texts, labels = zip(*examples(), strict=True)
    found = [features(text) for text in texts]
    names = sorted({name for each in found for name in each})
    index = {name: column for column, name in enumerate(names)}
    cells = [(row, index[name]) for row, each in enumerate(found) for name in each]
    inputs = sparse.csr_array((np.ones(len(cells)), tuple(zip(*cells, strict=True))))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        value = np.sum(np.logaddexp(0, logits) - logits * labels) + PENALTY * weights @ weights
        return value, inputs.T @ (special.expit(logits) - labels) + 2 * PENALTY * weights

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    kept = {n: round(w, 2) for n, w in zip(names, weights, strict=True) if abs(w) >= LEAST_WEIGHT}
    WEIGHTS.write_text(json.dumps(kept, separators=(",", ":")) + "\n")
    print(f"{len(kept)} weights; {np.mean((inputs @ weights > 0) == labels):.3f} of the data right")


if __name__ == "__main__":
    main()
