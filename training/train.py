"""Fine-tunes the encoder on `data`, and writes it to `nicol_chat/understanding/weights`."""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModel, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
DATA = Path(__file__).parent / "data"
WEIGHTS = Path(__file__).parent.parent / "nicol_chat/understanding/weights"
FILES = {
    "request": ["requests", "lookalikes", "talk", "visitors", "handling"],
    "move": ["moves"],
    "claim": ["claims"],
    "closer": ["closer"],
}
PLAIN = ("give", "point", "look", "pick")
KINDS = (
    "put",
    "several",
    "later",
    "need",
    "deed",
    "harm",
    "talk",
    "fact",
    "recall",
    "feeling",
    "scene",
    "contents",
    "unknown",
    "teach",
    "game",
    "guess",
    "clue",
    "hide",
    "spy",
    "depends",
)
MOVES = ("yes", "no", "unsure", "asks", "guesses", "reveals", "quits", "hint", "other")
# For each head, the labels of the data and what they are called in the product.
LABELS = {
    "request": {label: label for label in (*PLAIN, *(f"{each}+" for each in PLAIN), *KINDS)},
    "claim": {
        "none": "none",
        "sees": "sees",
        "lacks": "lacks",
        "gives": "now:give",
        "gave": "past:give",
        "points": "now:point",
        "pointed": "past:point",
        "picks": "now:pick",
        "picked": "past:pick",
        "puts": "now:put",
        "placed": "past:put",
        "does": "now:*",
        "did": "past:*",
    },
    "personal": {"no": "no", "yes": "yes"},
    "closer": {"no": "no", "yes": "yes"},
    "move": {label: label for label in MOVES},
}
# The robot's skills as the data assumes them. `deed` holds requests for made-up ones.
SKILLS = ["describe", "express", "forget", "give", "learn", "look", "point", "wave"]
SKILLS += ["hold_out", "pick", "put", "release", "restore", "swap"]
# Other labels have their names marked only in part.
MARKED = {*PLAIN, "guesses", "reveals", *LABELS["claim"]} - {"none"}
MAYBE_PERSONAL = ("need", "feeling", "later", "depends", "teach")  # left out for that head
MAYBE_MOVES = ("depends", "scene", "contents", "teach")  # likewise; no other is a move in a game
MAYBE_CLOSER = ("scene", "contents", "unknown", "deed", "depends")  # no other needs a picture
# These turn on one word or are rare, and are shown twice, as is `closer`.
SUBTLE = ("guess", "hide", "contents", "pick", "pick+", "picks", "picked", "puts", "placed", *MOVES)
FILLERS = ("um", "uh", "er", "so", "okay", "well", "hey", "nicol", "nicole", "nickel", "like")
MOST_TOKENS, BATCH, HELD_OUT, IGNORED = 64, 32, 0.05, -100
NAME = re.compile(r"\[([^\]]+)\]")


@dataclass(frozen=True)
class Example:
    head: str
    label: str
    text: str  # with the names of objects in square brackets
    introduced: bool = False  # It begins with a `fact`, whatever its label.

    def label_for(self, head: str) -> str | None:
        if head == "move" and self.head == "request":
            return None if self.label in MAYBE_MOVES else "other"
        if head == "closer" and self.head == "request":
            return None if self.label in MAYBE_CLOSER else "no"
        if head != "personal":
            return self.label if head == self.head else None
        if self.introduced or self.label == "fact":
            return "yes"
        return "no" if self.head == "request" and self.label not in MAYBE_PERSONAL else None


class Network(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = AutoModel.from_pretrained(BASE, attn_implementation="eager")
        self.body.embeddings.word_embeddings.requires_grad_(False)  # Unseen words stay as good.
        width = self.body.config.hidden_size
        sizes = {head: len(labels) for head, labels in LABELS.items()} | {"marks": 3}
        self.heads = torch.nn.ModuleDict({h: torch.nn.Linear(width, n) for h, n in sizes.items()})

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, ...]:
        mask = (ids != 0).long()
        states = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return *(self.heads[head](mean) for head in LABELS), self.heads["marks"](states)


def read_examples() -> list[Example]:
    return [
        Example(head, *line.split("\t"))
        for head, files in FILES.items()
        for name in files
        for line in (DATA / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    ]


def varied(example: Example, names: Sequence[str]) -> Example:
    """With other objects, and with the faults of speech recognition."""
    text = example.text
    if random.random() < 0.6:
        text = NAME.sub(lambda _: f"[{random.choice(names)}]", text)
    if example.head != "claim":
        if random.random() < 0.3:
            text = re.sub(r"[.,!?;:]", "", text)
        elif text[-1].isalnum() and random.random() < 0.5:
            text += random.choice(".?!")
        words = text.split(" ")
        at = random.randrange(len(words))
        outside = " ".join(words[:at]).count("[") == " ".join(words[:at]).count("]")
        if outside and words[at].isalpha() and random.random() < 0.15:
            words.insert(at, random.choice([words[at], *FILLERS]))
        text = " ".join(words)
    return replace(example, text=text)


def compounds(examples: Sequence[Example], count: int) -> list[Example]:
    """Two plain requests make one for several deeds."""
    asked = [each for each in examples if each.head == "request" and len(each.text) < 45]
    plain = [each.text for each in asked if each.label in PLAIN]
    return [Example("request", "several", " ".join(random.sample(plain, 2))) for _ in range(count)]


def introductions(examples: Sequence[Example], count: int) -> list[Example]:
    """People tell who they are, and go on to something else in the same breath."""
    short = [each for each in examples if each.head == "request" and len(each.text) < 50]
    facts = [NAME.sub(r"\1", e.text) for e in short if e.label == "fact" and "?" not in e.text]
    others = [each for each in short if each.label not in ("fact", "depends", "recall")]
    return [
        Example(
            "request",
            "fact" if each.label == "talk" else each.label,
            f"{random.choice(facts)} {each.text}",
            introduced=True,
        )
        for each in random.sample(others, count)
    ]


def batches(examples: Sequence[Example], tokenizer: AutoTokenizer) -> Iterator[tuple]:
    """Of sentences of like length, in random order: each with its examples, tokens and marks."""
    ordered = sorted(examples, key=lambda each: len(each.text) + random.uniform(0, 8))
    groups = [ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH)]
    for group in random.sample(groups, len(groups)):
        tokens = tokenizer(
            [NAME.sub(r"\1", each.text) for each in group],
            padding=True,
            truncation=True,
            max_length=MOST_TOKENS,
            return_offsets_mapping=True,
        )
        marks = [marks_of(*each) for each in zip(group, tokens["offset_mapping"], strict=True)]
        yield group, torch.tensor(tokens["input_ids"]), torch.tensor(marks)


def marks_of(example: Example, offsets: Sequence[tuple[int, int]]) -> list[int]:
    """For each token: 0 outside a name, 1 at its beginning, 2 inside it."""
    found = enumerate(NAME.finditer(example.text))
    spans = [(name.start() - 2 * before, name.end() - 2 * before - 2) for before, name in found]

    def mark(start: int, end: int) -> int:
        if start == end or example.label not in MARKED:
            return IGNORED
        return next((1 + (start > first) for first, last in spans if first <= start < last), 0)

    return [mark(*each) for each in offsets]


def loss_of(
    network: Network, group: Sequence[Example], ids: torch.Tensor, marks: torch.Tensor
) -> torch.Tensor:
    *heads, marked = network(ids)
    entropy = torch.nn.functional.cross_entropy
    loss = entropy(marked.transpose(1, 2), marks, reduction="sum") / 4
    for (head, labels), logits in zip(LABELS.items(), heads, strict=True):
        numbers = {label: number for number, label in enumerate(labels)}
        wanted = [numbers.get(each.label_for(head), IGNORED) for each in group]
        loss += entropy(logits, torch.tensor(wanted), reduction="sum", label_smoothing=0.02)
    return loss / len(group)


@torch.no_grad()
def report(network: Network, examples: Sequence[Example], tokenizer: AutoTokenizer) -> None:
    network.eval()
    outcomes: Counter[str] = Counter()
    for group, ids, _ in batches(examples, tokenizer):
        for (head, labels), logits in zip(LABELS.items(), network(ids), strict=False):
            for each, best in zip(group, logits.argmax(1), strict=True):
                if wanted := each.label_for(head):
                    label = list(labels)[best]
                    outcomes[
                        f"{head}: {'right' if label == wanted else f'{wanted} as {label}'}"
                    ] += 1
    print(dict(outcomes.most_common(20)), flush=True)


def export(network: Network, tokenizer: AutoTokenizer, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        torch.onnx.export(
            network.eval(),
            (torch.tensor([tokenizer("Pass the salt.")["input_ids"]]),),
            exact := f"{scratch}/encoder.onnx",
            input_names=["ids"],
            output_names=[*LABELS, "marks"],
            dynamic_axes={"ids": {1: "tokens"}, "marks": {1: "tokens"}},
            dynamo=False,
        )
        # Seven bits, since a CPU without VNNI overflows on eight.
        quantize_dynamic(
            exact,
            folder / "encoder.onnx",
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    labels = {head: list(names.values()) for head, names in LABELS.items()}
    (folder / "labels.json").write_text(json.dumps({"labels": labels, "skills": SKILLS}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    examples = read_examples()
    random.shuffle(examples)
    held_out, examples = examples[: (cut := int(HELD_OUT * len(examples)))], examples[cut:]
    examples += [each for each in examples if each.label in SUBTLE]
    names = sorted({name for each in examples for name in NAME.findall(each.text)})
    tokenizer, network, extra = AutoTokenizer.from_pretrained(BASE), Network(), len(examples) // 100
    groups = [{"params": network.body.parameters()}, {"params": network.heads.parameters()}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    steps = arguments.epochs * ((len(examples) + 4 * extra) // BATCH + 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [1.5e-4, 2e-3],
        steps,
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for _ in range(arguments.epochs):
        network.train()
        joined = [*compounds(examples, extra), *introductions(examples, 3 * extra)]
        epoch = [varied(each, names) for each in (*examples, *joined)]
        for batch in batches(epoch, tokenizer):
            loss_of(network, *batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        report(network, held_out, tokenizer)
    export(network, tokenizer, arguments.output)


if __name__ == "__main__":
    main()
