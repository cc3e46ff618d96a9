"""Runs the parts of the benchmark, and holds their figures against the targets."""

import dataclasses
import importlib.util
import math
import statistics
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nicol_app.start.examples import simulator_examples
from nicol_bench.coco import CocoPhoto, ap50, category_names, read_coco
from nicol_bench.objects.live import visit
from nicol_bench.objects.meshes import read_meshes
from nicol_bench.objects.plain import PlainOwlVit, PlainSiglip
from nicol_bench.objects.scoring import apart, scores
from nicol_bench.objects.tables import (
    Contender,
    crowded_tables,
    show_tables,
    tables_of,
    usual_tables,
)
from nicol_bench.result import Result, Target, at_least, at_most
from nicol_core.errors import NicolError
from nicol_core.pictures import read_picture
from nicol_core.profiles import Profile
from nicol_core.settings.perception import ObjectSettings
from nicol_drivers.sim.props import FAMILIAR, Prop
from nicol_perception.objects.backends import open_model, open_portraits
from nicol_perception.objects.detector import Detection, Detector
from nicol_perception.objects.examples import Examples
from nicol_perception.objects.naming import Namer
from nicol_perception.objects.portraits import PortraitModel
from nicol_perception.objects.proposals import ObjectModel
from nicol_perception.objects.vocabulary import MAX_NAMES, Texts

Part = tuple[dict[str, Any], list[Target]]

_ANY_SCORE = 0.005  # Average precision ranks the weak detections too.
_CROWDED_SHARE, _OUTSIDE_SHARE = 5, 4  # Of so many tables, one more is of that kind.
_METHOD = (
    "Tables: one look at each, with the whole vocabulary; right is the true name within 8 cm, "
    "be it said with doubt or without. Reports of nothing, and others under a familiar name, "
    "count against the familiar objects. "
    "Plain: the same steps around the models in transformers, on the whole "
    "picture; times are of whole looks, with texts embedded beforehand for both. "
    "Meshes: those whose names the vocabulary has, without any examples; coarse is without "
    "close-ups; outside are the others, which should get no sure name. "
    "Live: the whole robot in real time, idle, with familiar objects on its usual table; from the "
    "request for a new scene until `objects` is true. A new name or id counts as a removal. "
    "Photos: the vocabulary, and the folder's categories."
)


def bench_objects(profile: Profile, folders: Sequence[Path], tables: int, minutes: float) -> Result:
    settings = ObjectSettings(**profile["objects"])
    photos, meshes = _read(folders, settings.vocabulary)
    compares = settings.backend == "owlvit" and importlib.util.find_spec("transformers")
    # Before anything is drawn: PyTorch's Triton crashes if Mesa has loaded another LLVM first.
    plain = PlainOwlVit() if compares else None
    tuned = _contender(settings, open_model(settings), open_portraits(settings))
    contenders = {"tuned": tuned}
    if plain:
        portraits = PlainSiglip() if tuned.namer.by_portrait else None
        contenders["plain"] = _contender(settings, plain, portraits)
    show_tables(contenders, usual_tables(settings.vocabulary), tables)
    parts = [_tables(tuned), _speed(contenders), _crowded(tuned, tables)]
    trials = _trials("table", tuned)
    if meshes:
        parts.append(_meshes(tuned, meshes, tables, trials))
    if photos:
        parts.append(_photos(tuned, photos))
    del tuned, contenders, plain
    if minutes:
        with tempfile.TemporaryDirectory() as profile["objects"]["taught"]:
            trials += (live := visit(profile, minutes))
        parts.append(_live(live, minutes))
    figures = {"tables": tables, "vocabulary": len(settings.vocabulary)}
    figures |= {name: value for part, _ in parts for name, value in part.items()}
    return Result(figures, [target for _, targets in parts for target in targets], trials, _METHOD)


def _read(folders: Sequence[Path], vocabulary: Sequence[str]) -> tuple[list[CocoPhoto], list[Prop]]:
    photos: list[CocoPhoto] = []
    meshes: list[Prop] = []
    for folder in folders:
        if not folder.is_dir() or any(
            f.name.lower() == "annotations.json" for f in folder.iterdir()
        ):
            photos += read_coco(folder)
        else:
            meshes += read_meshes(folder, vocabulary)
    if meshes and all(prop.name not in vocabulary for prop in meshes):
        raise NicolError(
            "No mesh's name ends with a name of the vocabulary, as red_apple.obj would."
        )
    return photos, meshes


def _contender(
    settings: ObjectSettings, model: ObjectModel, portraits: PortraitModel | None
) -> Contender:
    """Examples of portraits serve either detector."""
    file = simulator_examples(settings, None if portraits else model)
    examples = Examples.read(file) if file.exists() else None
    namer = Namer(Texts(model), settings.vocabulary, settings.threshold, examples, (), portraits)
    return Contender(model, namer)


def _without_examples(tuned: Contender, names: Sequence[str], threshold: float) -> Namer:
    portraits = tuned.namer.by_portrait.model if tuned.namer.by_portrait else None
    return Namer(Texts(tuned.model), names, threshold, portraits=portraits)


def _trials(kind: str, contender: Contender) -> list[dict[str, Any]]:
    return [
        {"trial": kind, "outcomes": [dataclasses.asdict(each) for each in table]}
        for table in contender.tables
    ]


def _crowded(tuned: Contender, tables: int) -> Part:
    anew = Contender(tuned.model, tuned.namer)
    show_tables({"tuned": anew}, crowded_tables(), math.ceil(tables / _CROWDED_SHARE))
    figures = scores(anew.outcomes) | {"seconds_per_look": round(anew.median_seconds, 2)}
    return {"twelve_9_cm_apart": figures}, [
        at_least(f"{key}, twelve 9 cm apart", figures[key], 0.9) for key in ("precision", "recall")
    ]


def _meshes(
    tuned: Contender, meshes: Sequence[Prop], tables: int, trials: list[dict[str, Any]]
) -> Part:
    """Measure on the meshes. Their tables are added to `trials`."""
    vocabulary = tuned.namer.vocabulary
    namer = _without_examples(tuned, vocabulary, tuned.namer.threshold)
    sharp, coarse, outside = (Contender(tuned.model, namer, each) for each in (True, False, True))
    inside = [prop for prop in meshes if prop.name in vocabulary]
    show_tables({"sharp": sharp, "coarse": coarse}, tables_of(inside), tables)
    found, sure = scores(sharp.outcomes), [each for each in sharp.outcomes if not each.doubtful]
    figures: dict[str, Any] = {"count": len(inside), **found, "coarse": scores(coarse.outcomes)}
    figures["precision_without_doubt"] = scores(sure)["precision"]
    if others := [prop for prop in meshes if prop not in inside]:
        show_tables({"outside": outside}, tables_of(others), math.ceil(tables / _OUTSIDE_SHARE))
        named = [each for each in outside.outcomes if each.truth and each.reported]
        figures["outside"] = {
            "objects": scores(outside.outcomes)["objects"],
            "named_with_doubt": sum(each.doubtful for each in named),
            "named_without_doubt": sum(not each.doubtful for each in named),
        }
    trials += _trials("meshes", sharp) + _trials("outside", outside)
    return {"meshes": figures}, [
        at_least("precision on the meshes", found["precision"], 0.9),
        at_least("recall on the meshes", found["recall"], 0.85),
    ]


def _tables(tuned: Contender) -> Part:
    known, strange = map(scores, apart(tuned.outcomes, FAMILIAR))
    error = known["median_error_cm"]
    return {
        "with_embeddings": known,
        "without_embeddings": strange,
        "all": scores(tuned.outcomes),
    }, [
        at_least("precision", known["precision"], 0.98),
        at_least("recall", known["recall"], 0.98),
        Target("median position error in cm", error, 2.0, error <= 2.0 and known["recall"] > 0),
    ]


def _speed(contenders: Mapping[str, Contender]) -> Part:
    seconds = {name: round(each.median_seconds, 3) for name, each in contenders.items()}
    if "plain" not in contenders:
        return {"seconds_per_detection": seconds, "plain": "needs owlvit and transformers"}, []
    tuned, plain = (apart(contenders[name].outcomes, FAMILIAR) for name in ("tuned", "plain"))
    figures = {
        "seconds_per_detection": seconds,
        "plain_with_embeddings": scores(plain[0]),
        "plain_without_embeddings": scores(plain[1]),
    }
    ratio = round(seconds["plain"] / seconds["tuned"], 2)
    return figures, [
        at_least("times faster than plain transformers", ratio, 1.7),
        *(
            at_least(f"{key}, against plain", scores(tuned[0])[key], scores(plain[0])[key])
            for key in ("precision", "recall")
        ),
    ]


def _photos(tuned: Contender, photos: Sequence[CocoPhoto]) -> Part:
    names = list(dict.fromkeys([*category_names(photos), *tuned.namer.vocabulary]))[:MAX_NAMES]
    detectors = {
        "text_only": Detector(tuned.model, _without_examples(tuned, names, _ANY_SCORE)),
        "detector_alone": Detector(tuned.model, Namer(Texts(tuned.model), names, _ANY_SCORE)),
    }
    found: dict[str, list[list[Detection]]] = {name: [] for name in detectors}
    for photo in tqdm(photos, "Photos", mininterval=5):
        picture = read_picture(photo.path)
        for name, detector in detectors.items():
            found[name].append(detector(picture))
    precision = {name: round(ap50(photos, each), 3) for name, each in found.items()}
    target = at_least("AP50", precision["text_only"], 0.55)
    return {"photos": len(photos), "ap50": precision}, [target]


def _live(trials: Sequence[dict[str, Any]], minutes: float) -> Part:
    changes = [trial for trial in trials if trial["trial"] == "change"]
    seconds = [change["seconds"] for change in changes]
    kinds = [trial["trial"] for trial in trials if trial.get("ok", True)]
    figures = {
        "changes": {
            "made": len(changes),
            "reported": sum(change["true"] for change in changes),
            "median_s": round(statistics.median(seconds), 2),
            "slowest_s": max(seconds),
        },
        "looking_and_pointing": {
            "minutes": minutes,
            "movements": kinds.count("movement"),
            "falsely_removed": kinds.count("removed"),
            "falsely_added": kinds.count("added"),
        },
    }
    return figures, [
        at_most("seconds to report a change, slowest", max(seconds), 3.0),
        at_most(f"false removals in {minutes:g} minutes", kinds.count("removed"), 0),
    ]
