"""ultralytics and mmpose. With its extra, each runs on freshly initialised weights."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import test_backends
import yaml
from extras import needs
from PIL import Image

from nicol_core.errors import NicolError
from nicol_core.settings.perception import PeopleSettings
from nicol_perception import yolo
from nicol_perception.objects import yoloe
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.proposals import unit
from nicol_perception.people import mmpose_pose, ultralytics_pose
from nicol_perception.people.layouts import AI_CHALLENGER, COCO, to_pose
from nicol_perception.people.pose import KEYPOINTS

host, empty_cache = test_backends.host, test_backends.empty_cache
pytestmark = pytest.mark.usefixtures("empty_cache")

_BLOBS = np.random.default_rng(0).integers(0, 256, (18, 28, 3), np.uint8)
PICTURE = np.asarray(Image.fromarray(_BLOBS).resize((700, 450), Image.Resampling.BICUBIC))


def settings(model=""):
    return PeopleSettings(model=str(model), device="cpu")


def point(pose, name):
    index = KEYPOINTS.index(name)
    return (*pose.points[index], pose.confidences[index])


def test_yolo_keypoints_return_from_the_crop_under_their_names():
    boxes = np.array([[0, 0, 5, 5, 0.4], [10, 20, 110, 220, 0.9]])
    keypoints = np.zeros((2, 17, 3))
    keypoints[1, 0], keypoints[1, 9], keypoints[1, 6] = (60, 30, 1), (100, 90, 0.75), (30, 60, 0.25)
    best, other = ultralytics_pose.to_poses(boxes, keypoints, (200, 100))
    assert (best.box, best.score, other.score) == ((210, 120, 310, 320), 0.9, 0.4)
    assert point(best, "nose") == (260, 130, 1)
    assert point(best, "left_wrist") == (300, 190, 0.75)
    assert point(best, "right_shoulder") == (230, 160, 0.25)
    assert not best.confidences[17:].any()
    assert ultralytics_pose.to_poses(np.zeros((0, 5)), np.zeros((0, 17, 3))) == []


def test_the_keypoints_of_ai_challenger_get_their_names_and_our_scale():
    points = np.arange(28.0).reshape(14, 2)
    peaks = np.array([0.3, -0.1, 1.2, *[0.65] * 11])
    pose = mmpose_pose.from_peaks([1, 2, 3, 4], 0.8, points, peaks)
    assert point(pose, "right_shoulder") == (0, 1, 0.5)
    assert point(pose, "right_elbow") == (2, 3, 0)
    assert point(pose, "right_wrist") == (4, 5, 1)
    for name, index in {"left_wrist": 5, "right_hip": 6, "left_ankle": 11, "neck": 13}.items():
        assert point(pose, name) == pytest.approx((2 * index, 2 * index + 1, 0.75))
    assert point(pose, "nose")[2] == point(pose, "left_thumb")[2] == 0


def test_only_likely_people_get_keypoints():
    labels, scores = np.array([0, 56, 0, 0]), np.array([0.5, 0.99, 0.9, 0.1])
    assert mmpose_pose.people_among(labels, scores) == [2, 0]


def test_a_followed_person_is_boxed_by_the_keypoints_that_are_seen():
    def followed(seen, width=640):
        points = np.full((14, 2), 600.0)
        points[:4] = [(100, 10), (200, 50), (150, 210), (120, 100)]
        pose = to_pose(AI_CHALLENGER, [0, 0, 1, 1], 1, points, 0.75 * (np.arange(14) < seen))
        return mmpose_pose.reboxed(pose, width, 480)

    assert (followed(4).box, followed(4).score) == ((80, 0, 220, 230), 0.75)
    assert followed(3) is None
    assert followed(4, width=50) is None


def test_proposals_score_as_the_contrastive_head_does():
    features = np.array([[3, 4], [0, 0]], np.float32)
    gain, bias = np.array([[2], [1]], np.float32), np.array([[-6], [-10]], np.float32)
    proposals = yoloe.to_proposals(np.zeros((2, 4)), features, gain, bias)
    assert proposals.embeddings[0] == pytest.approx([0.6, 0.8])
    logits = np.array([[0, 2], [-10, -10]])
    assert proposals.scores(np.eye(2)) == pytest.approx(1 / (1 + np.exp(-logits)), rel=1e-4)


def test_a_crowd_of_anchors_on_one_thing_does_not_push_out_the_others():
    boxes = np.array([[i * 10, 0, i * 10 + 9, 9] for i in range(1000)], np.float32)
    features = np.full((1000, 2), 0.1, np.float32)
    boxes[:400], features[:400, 0] = boxes[0], np.linspace(5, 6, 400)
    features[999, 1] = 1
    boxes[998], features[998] = (0, 0, 9, 0), 9  # in the padding
    ones = np.ones((1000, 1), np.float32)
    kept = yoloe.strongest(yoloe.to_proposals(boxes, features, ones, -ones), np.eye(2))
    assert len(kept.boxes) == 300
    assert kept.boxes[:2, 0].tolist() == [0, 9990]
    assert kept.scores(np.eye(2))[0, 0] == pytest.approx(1 / (1 + np.exp(-5)))


@pytest.mark.parametrize(
    ("fetch", "argument", "extra"),
    [
        (yoloe.fetch, "", "ultralytics"),
        (ultralytics_pose.fetch, settings(), "ultralytics"),
        (mmpose_pose.fetch, settings(), "mmpose"),
    ],
)
def test_a_missing_extra_is_named(fetch, argument, extra, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(NicolError, match=f"NICOL_EXTRAS={extra}"):
        fetch(argument)


@pytest.fixture
def stand_in(host, monkeypatch):
    """Both publishers serve `tmp_path`, and both extras count as installed."""
    monkeypatch.setattr(yolo, "_RELEASE", host)
    monkeypatch.setattr(mmpose_pose, "_HOST", host)
    for module in (yolo, mmpose_pose):
        monkeypatch.setattr(module, "require_extra", lambda *_: None)


@pytest.mark.parametrize(
    ("fetch", "argument", "files"),
    [
        (ultralytics_pose.fetch, settings(), ["yolo11n-pose.pt"]),
        (ultralytics_pose.fetch, settings("YOLOv8s-pose.pt"), ["yolov8s-pose.pt"]),
        (yoloe.fetch, "", ["yoloe-11s-seg.pt", "mobileclip_blt.ts"]),
        (yoloe.fetch, "yoloe-26n-seg", ["yoloe-26n-seg.pt", "mobileclip2_b.ts"]),
        (mmpose_pose.fetch, settings(), [mmpose_pose.YOLOX.weights, mmpose_pose.HRNET.weights]),
    ],
)
def test_weights_are_fetched_once_and_a_web_page_is_not_kept(
    fetch, argument, files, stand_in, tmp_path
):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Please log in to the guest network.")
    with pytest.raises(NicolError, match="not a PyTorch file"):
        fetch(argument)
    for name in files:
        (tmp_path / name).write_bytes(b"PK weights")
    fetch(argument)
    for name in files:
        (tmp_path / name).unlink()
    fetch(argument)
    kept = {file.name: file.read_bytes() for file in tmp_path.glob("cache/models/*/*")}
    assert kept == {Path(name).name: b"PK weights" for name in files}


def test_a_model_that_does_not_exist_is_refused(stand_in, tmp_path):
    for model in ("yolo11n", "../yolo11n-pose", tmp_path / "yolo11n-pose.pt"):
        with pytest.raises(NicolError, match="such as yolo11n-pose, or a file"):
            ultralytics_pose.fetch(settings(model))
    with pytest.raises(NicolError, match="such as yoloe-11s-seg"):
        yoloe.fetch("yolov8s-world")
    (tmp_path / "yolox.pth").touch()
    with pytest.raises(NicolError, match=r"ends in \.pt"):
        yoloe.fetch(str(tmp_path / "yolox.pth"))
    with pytest.raises(NicolError, match="has 0 of hrnet"):
        mmpose_pose.fetch(settings(tmp_path))


def enliven(network, run):
    """Fit its batch norms to what `run` shows it, or all its outputs would be alike."""
    import torch

    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    network.train()
    with torch.no_grad():
        run(torch.tensor(PICTURE[:448, :640]).permute(2, 0, 1)[None].float())
    network.eval()


def untrained_yolo(config, file, prepare=lambda head: None):
    yolo.import_ultralytics()
    import torch
    from ultralytics import YOLO

    torch.manual_seed(0)
    model = YOLO(config)
    enliven(model.model, lambda pixels: model.model(pixels / 255))
    prepare(model.model.model[-1])
    model.save(file)
    return file


def untrained_encoder(file):
    import torch

    words = torch.nn.EmbeddingBag(49408, 512)
    torch.jit._trace.trace(words, torch.zeros(2, 77, dtype=torch.long)).save(file)


@needs("ultralytics")
def test_ultralytics_leaves_no_trace(tmp_path):
    script = """
import io, PIL.Image, pytest
from nicol_perception import yolo
yolo.import_ultralytics()
from ultralytics import utils
assert not utils.ONLINE and not utils.AUTOINSTALL
pytest.raises(PIL.UnidentifiedImageError, PIL.Image.open, io.BytesIO(b"text"))
"""
    (home := tmp_path / "home").mkdir()
    environment = os.environ | {"HOME": str(home), "XDG_CONFIG_HOME": str(home)}
    assert not subprocess.check_output([sys.executable, "-c", script], cwd=home, env=environment)
    assert not list(home.iterdir())


@needs("ultralytics")
def test_yolo_pose_gives_what_ultralytics_predicts(tmp_path, monkeypatch):
    def see_people(head):
        for branch in head.cv3:
            branch[-1].bias.data[:] = -1

    file = untrained_yolo("yolo11n-pose.yaml", tmp_path / "mine.pt", see_people)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    model = ultralytics_pose.load(settings(file))
    poses = model.find(PICTURE)
    assert not list(Path().iterdir())

    from ultralytics import YOLO, utils

    coco = yaml.safe_load((utils.ROOT / "cfg/datasets/coco-pose.yaml").read_bytes())
    assert tuple(coco["kpt_names"][0]) == COCO
    (theirs,) = YOLO(file).predict(Image.fromarray(PICTURE))
    assert poses[0].box == pytest.approx(theirs.boxes.xyxy[0].tolist(), abs=0.1)
    assert poses[0].points[:17] == pytest.approx(theirs.keypoints.xy[0].numpy(), abs=0.1)
    assert poses[0].confidences[:17] == pytest.approx(theirs.keypoints.conf[0].numpy(), abs=1e-3)

    def last(*box):
        return to_pose(COCO, box, 1, 0, 0)

    box = (400, 200, 560, 360)
    assert overlap(box, model.follow(PICTURE, last(*box)).box) >= 0.2
    assert model.follow(PICTURE, last(2000, 0, 2100, 100)) is None


@needs("ultralytics")
@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(
    ("config", "encoder"),
    [("yoloe-11s-seg", "mobileclip_blt.ts"), ("yoloe-26n-seg", "mobileclip2_b.ts")],
)
def test_yoloe_scores_as_ultralytics_predicts(config, encoder, stand_in, tmp_path):
    def see_things(head):
        for contrast in head.cv4:
            contrast.bias.data[:], contrast.logit_scale.data[...] = -3, -2

    file = untrained_yolo(f"{config}.yaml", tmp_path / f"{config}.pt", see_things)
    untrained_encoder(tmp_path / encoder)
    model = yoloe.load(config, "cpu")
    names = ["lemon", "stress ball", "Tasse \N{HOT BEVERAGE} " * 50]
    texts = model.embed_names(names)
    proposals = model.propose(PICTURE)
    assert len(proposals.boxes) <= 300 and model.embed_names([]).shape == (0, 512)
    assert np.linalg.norm(proposals.embeddings, axis=1) == pytest.approx(1, abs=1e-4)

    import torch
    from open_clip import tokenize
    from ultralytics import YOLOE

    theirs = YOLOE(file)
    theirs.model.end2end = False
    assert tokenize("A cat")[0, :5].tolist() == [49406, 320, 2368, 49407, 0]  # as CLIP's own
    raw = torch.jit._serialization.load(tmp_path / encoder)(tokenize(names))[None]
    theirs.set_classes(names, theirs.model.model[-1].get_tpe(raw).detach())
    (result,) = theirs.predict(Image.fromarray(PICTURE), conf=0.01, max_det=20, agnostic_nms=True)
    scores, differences = proposals.scores(texts), []
    for *box, score, kind in result.boxes.data.tolist():
        index = np.abs(proposals.boxes - box).max(axis=1).argmin()
        if np.allclose(proposals.boxes[index], box, atol=0.05):  # Ours also rank by other words.
            differences.append(abs(scores[index, int(kind)] - score))
    assert len(differences) >= 10 and max(differences) < 1e-4
    assert np.ptp(result.boxes.conf.numpy()) > 0.01

    # What was taught stays valid under another vocabulary, and in a file of another name.
    again = yoloe.load(str(file.rename(tmp_path / "mine.pt")), "cpu")
    again.embed_names(["hammer"])
    likeness = unit(again.propose(PICTURE).embeddings) @ proposals.embeddings.T
    assert again.name == model.name and likeness.max() > 0.9999 and likeness.mean() < 0.9


@needs("ultralytics")
def test_the_wrong_yolo_checkpoint_is_refused(tmp_path):
    plain = untrained_yolo("yolo11n.yaml", tmp_path / "plain.pt")
    (broken := tmp_path / "broken.pt").write_bytes(plain.read_bytes()[:5000])
    for file, cause in [(plain, "not a (pose|YOLOE) model"), (broken, "not a YOLO checkpoint")]:
        with pytest.raises(NicolError, match=cause):
            ultralytics_pose.load(settings(file))
        with pytest.raises(NicolError, match=cause):
            yoloe.load(str(file), "cpu")


@needs("mmpose")
def test_the_networks_are_those_of_the_model_indexes():
    mmpose_pose.supply_imports()
    for network in (mmpose_pose.YOLOX, mmpose_pose.HRNET):
        indexes = Path(network.config_file()).parent.glob("*.yml")
        models = [model for file in indexes for model in yaml.safe_load(file.read_text())["Models"]]
        listed = {model["Config"]: model["Weights"] for model in models}
        assert listed[network.config] == f"{mmpose_pose._HOST}/{network.weights}"


@needs("mmpose")
@pytest.mark.filterwarnings("ignore")
def test_mmpose_finds_and_follows(tmp_path):
    import torch

    mmpose_pose.supply_imports()
    from mmdet.apis import init_detector
    from mmpose.apis import init_model

    torch.manual_seed(0)
    yolox = init_detector(mmpose_pose.YOLOX.config_file(), device="cpu")
    enliven(yolox, lambda pixels: yolox.bbox_head(yolox.extract_feat(pixels)))
    head = yolox.bbox_head
    for kinds, sides in zip(head.multi_level_conv_cls, head.multi_level_conv_reg, strict=True):
        kinds.bias.data[0], sides.bias.data[2:] = 5, 2
    torch.save({"state_dict": yolox.state_dict()}, tmp_path / "yolox.pth")
    hrnet = init_model(mmpose_pose.HRNET.config_file(), device="cpu")
    assert tuple(hrnet.dataset_meta["keypoint_id2name"].values()) == AI_CHALLENGER
    # The published file is older than mmpose 1.0, which renamed the head.
    old = {key.replace("head.", "keypoint_head."): v for key, v in hrnet.state_dict().items()}
    torch.save({"state_dict": old}, tmp_path / "hrnet.pth")

    model = mmpose_pose.load(settings(tmp_path))
    assert torch.equal(model._estimator.head.final_layer.weight, hrnet.head.final_layer.weight)
    poses = model.find(PICTURE)
    assert len(poses) > 1 and poses[0].score >= poses[-1].score >= 0.3
    assert overlap(poses[0].box, [pose.box for pose in poses[1:]]).max() <= 0.65

    # A box of 192 by 256 px is widened by a quarter, so a cell of the heatmaps is 5 px.
    heatmaps = torch.zeros(1, 14, 64, 48)
    model._estimator.head.final_layer.register_forward_hook(lambda *_: heatmaps)
    last = to_pose(AI_CHALLENGER, (204, 72, 396, 328), 1, 0, 0)
    assert model.follow(PICTURE, last) is None
    heatmaps[0, range(14), 32, range(24, 38)] = 1
    pose = model.follow(PICTURE, last)
    assert point(pose, "right_shoulder") == pytest.approx((300, 200, 1))
    assert point(pose, "left_wrist") == pytest.approx((325, 200, 1))

    (wrong := tmp_path / "wrong").mkdir()
    for name in ("yolox.pth", "hrnet.pth"):
        (wrong / name).symlink_to(tmp_path / "yolox.pth")
    with pytest.raises(NicolError, match="not a checkpoint of HRNet-W32"):
        mmpose_pose.load(settings(wrong))
