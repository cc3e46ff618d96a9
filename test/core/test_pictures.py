"""Photos as people have them, and `nicol detect` around a stand-in detector."""

import json
import os
import struct
import sys
import types
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from nicol_app.cli.detect import run_detect
from nicol_core.errors import NicolError
from nicol_core.pictures import read_picture
from nicol_core.profiles import load_profile

NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_comes_upright_whatever_its_suffix(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(NOISE).save(path := tmp_path / "PHOTO.Bmp", kind, exif=exif)
    with Image.open(path) as saved:
        assert np.array_equal(picture := read_picture(path), ImageOps.exif_transpose(saved))
    assert picture.shape == ((64, 48, 3) if orientation > 4 else (48, 64, 3))


def test_broken_exif_is_passed_over(tmp_path):
    Image.fromarray(NOISE).save(path := tmp_path / "a.png", exif=b"Exif\0\0nonsense")
    assert np.array_equal(read_picture(path), NOISE)


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "rgb"),
    [
        ("L", 90, "png", [90] * 3),
        ("1", 1, "png", [255] * 3),
        ("I;16", 90 * 257, "png", [90] * 3),
        ("I;16", 2048, "tiff", [128] * 3),
        ("F", 0.2, "tiff", [51] * 3),
        ("P", (200, 10, 30), "gif", [200, 10, 30]),
        ("RGBA", (200, 10, 30, 255), "png", [200, 10, 30]),
        ("RGBA", (0, 0, 0, 0), "png", [255] * 3),
        ("LA", (0, 128), "png", [127] * 3),
        ("CMYK", (0, 255, 255, 0), "jpg", [255, 0, 0]),
    ],
)
def test_every_kind_of_pixel_becomes_rgb(tmp_path, mode, colour, suffix, rgb):
    Image.new(mode, (3, 2), colour).save(path := tmp_path / f"a.{suffix}")
    picture = read_picture(path)
    assert picture.dtype == np.uint8 and picture.tolist() == [[rgb] * 3] * 2


def png_without_pixels(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    start = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header))
    return start + b"\0\0\1\0IDAT"


def cut(path, kind):
    Image.fromarray(NOISE).save(path, kind)
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "a folder"),
        (os.mkfifo, "a pipe"),
        (lambda path: path.write_text("Dear all"), "not a readable picture"),
        (lambda path: cut(path, "JPEG"), "cut short"),
        (lambda path: cut(path, "PNG"), "cut short"),
        (lambda path: path.write_bytes(png_without_pixels(10_001, 10_000)), "100 megapixels"),
        (lambda path: path.write_bytes(png_without_pixels(60_000, 60_000)), "100 megapixels"),
        # At the limit it gets as far as decoding.
        (lambda path: path.write_bytes(png_without_pixels(10_000, 10_000)), "cut short"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, make, cause, recwarn):
    make(path := tmp_path / "photo.jpg")
    with pytest.raises(NicolError, match=rf"photo\.jpg.*{cause}"):
        read_picture(path)
    assert not recwarn


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The labels with which a detector was opened. The working directory holds `a.png`."""

    def open_detector(_, labels):
        asked.append(list(labels))
        boxes = {0.3: (-5.0, 20.2, 30.0, 60.0), 0.9: (40, 20, 50, 40), 0.5: (70, 0, 80, 9)}
        return lambda _: [
            types.SimpleNamespace(name=labels[0], score=np.float32(score), box=box)
            for score, box in boxes.items()
        ]

    asked = []
    backends = types.SimpleNamespace(open_detector=open_detector)
    monkeypatch.setitem(sys.modules, "nicol_perception.objects.backends", backends)
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (64, 48)).save("a.png")
    return asked


def test_json_has_clipped_boxes_and_writes_no_picture(asked, tmp_path, capsys):
    run_detect(load_profile(), tmp_path / "a.png", " red  bowl,cup,,cup", True, None)
    assert json.loads(capsys.readouterr().out) == [
        {"label": "red bowl", "score": 0.9, "box": [40, 20, 10, 20]},
        {"label": "red bowl", "score": 0.3, "box": [0, 20, 30, 28]},
    ]
    assert asked == [["red bowl", "cup"]] and len(list(tmp_path.iterdir())) == 1


def test_the_picture_with_boxes_overwrites_nothing(asked, tmp_path, capsys):
    (tmp_path / "a-boxes.jpg").write_text("mine")
    run_detect(profile := load_profile(), tmp_path / "a.png", None, False, None)
    assert "10 x 20 px at 40, 20" in capsys.readouterr().out
    assert asked == [profile["objects"]["vocabulary"]]
    assert (tmp_path / "a-boxes.jpg").read_text() == "mine"
    drawn = read_picture(tmp_path / "a-boxes-2.jpg")
    assert drawn[35, 40].max() > 150 and drawn[35, 15].max() < 50


@pytest.mark.parametrize(
    ("labels", "output", "cause"),
    [
        (" , ", "b.png", "at least one name"),
        ("cup", "a.png", "the photo itself"),
        ("cup", "b.txt", "ends in"),
        ("cup", "missing/b.png", "Cannot write"),
    ],
)
def test_bad_options_are_refused_before_a_model_is_loaded(asked, tmp_path, labels, output, cause):
    with pytest.raises(NicolError, match=cause):
        run_detect(load_profile(), tmp_path / "a.png", labels, False, tmp_path / output)
    assert not asked
