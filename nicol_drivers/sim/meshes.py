"""Triangle meshes with their textures, and users' files of them."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.models import brief

SUFFIXES = (".obj", ".stl", ".glb")
MAX_BYTES, MAX_FACES = 30_000_000, 200_000

_TEXTURE_SIDE = 1024  # px; a larger one is scaled down
_SHADES = 16  # of red, green and blue each, for a mesh that is coloured face by face
_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # from glTF's axes to ours


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array  # (n, 3) in m
    faces: NDArray[np.integer[Any]]  # (m, 3)
    corners: Array | None = None  # (m, 3, 2): places in the texture, 0 to 1 from its top left
    texture: NDArray[np.uint8] | None = None  # RGB

    def welded(self) -> "Mesh":
        """The mesh with one vertex for each place, so that texture seams are shaded smoothly."""
        vertices, index = np.unique(self.vertices, axis=0, return_inverse=True)
        return replace(self, vertices=vertices, faces=index.ravel()[self.faces])

    def mean_colour(self) -> tuple[float, ...] | None:
        """Red, green and blue from 0 to 1, if it has a texture."""
        if self.corners is None or self.texture is None:
            return None
        size = self.texture.shape[1::-1]
        columns, rows = (self.corners.mean(axis=1) % 1 * size).astype(int).T % np.c_[list(size)]
        return tuple((self.texture[rows, columns].mean(axis=0) / 255).round(3).tolist())


def texture_of(picture: Image.Image) -> NDArray[np.uint8]:
    picture = picture.convert("RGB")
    picture.thumbnail((_TEXTURE_SIDE, _TEXTURE_SIDE))
    return np.asarray(picture)


def read_mesh(path: Path) -> Mesh:
    """Read a mesh with z up, in the file's own unit."""
    import trimesh

    if path.suffix.lower() not in SUFFIXES:
        raise NicolError(f"The mesh {path} must be an OBJ, STL or GLB file.")
    if not path.is_file():
        raise NicolError(f"There is no mesh file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise NicolError(f"The mesh {path} has more than {MAX_BYTES // 10**6} MB; simplify it.")
    logging.getLogger("trimesh").setLevel(logging.ERROR)
    try:
        shapes = trimesh.load_scene(path, process=False).dump()
        parts = [part for part in shapes if isinstance(part, trimesh.Trimesh) and len(part.faces)]
        faces = sum(len(part.faces) for part in parts)
        if not 0 < faces <= MAX_FACES:
            raise NicolError(f"The mesh {path} must have 1 to {MAX_FACES:,} faces, not {faces:,}.")
        mesh = _joined([_part(part) for part in parts])
    except NicolError:
        raise
    except Exception as error:  # Each of its readers fails in a way of its own.
        raise NicolError(f"Cannot read the mesh {path}: {brief(error)}") from None
    if not np.isfinite(mesh.vertices).all():
        raise NicolError(f"Cannot read the mesh {path}: some of its vertices are not numbers.")
    return replace(mesh, vertices=mesh.vertices @ _Y_UP) if path.suffix.lower() == ".glb" else mesh


def _part(part: Any) -> Mesh:
    """Colours of a material, of faces or of vertices become a texture too."""
    visual, faces = part.visual, np.asarray(part.faces)
    used, index = np.unique(faces, return_inverse=True)
    plain = Mesh(np.asarray(part.vertices)[used], index.reshape(faces.shape))
    if visual.kind is None:
        return plain
    if visual.kind == "texture":
        material = visual.material
        picture = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
        if picture and visual.uv is not None:
            corners = np.nan_to_num(visual.uv[faces]) * (1, -1) + (0, 1)
            return replace(plain, corners=corners, texture=texture_of(picture))
        return _painted(plain, np.tile(material.main_color[:3], (len(faces), 1)))
    return _painted(plain, visual.face_colors[:, :3])


def _painted(mesh: Mesh, colours: NDArray[np.uint8]) -> Mesh:
    """Each face gets one place in a texture that holds all the colours."""
    side, step = round(_SHADES**1.5), 255 / (_SHADES - 1)
    palette = np.indices((_SHADES,) * 3).reshape(3, side, side).transpose(1, 2, 0) * step
    numbers = np.ravel_multi_index(tuple(np.rint(colours / step).astype(int).T), (_SHADES,) * 3)
    places = (np.c_[numbers % side, numbers // side] + 0.5) / side
    texture = palette.astype(np.uint8).repeat(4, axis=0).repeat(4, axis=1)
    return replace(mesh, corners=places[:, None].repeat(3, axis=1), texture=texture)


def _joined(parts: list[Mesh]) -> Mesh:
    """Join meshes. Their textures lie side by side in one."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    faces = np.vstack([part.faces + start for part, start in zip(parts, starts, strict=False)])
    whole = Mesh(np.vstack([part.vertices for part in parts]), faces).welded()
    if len(parts) == 1 or all(part.texture is None for part in parts):
        return replace(whole, corners=parts[0].corners, texture=parts[0].texture)
    count = int(np.ceil(np.sqrt(len(parts))))
    side = max(1, 2 * _TEXTURE_SIDE // count)
    atlas, corners = Image.new("RGB", (count * side,) * 2, "lightgrey"), []
    for number, part in enumerate(parts):
        row, column = divmod(number, count)
        places = np.full((len(part.faces), 3, 2), 0.5)
        if part.texture is not None and part.corners is not None:
            tile = Image.fromarray(part.texture).resize((side, side))
            atlas.paste(tile, (column * side, row * side))
            places = (part.corners - np.floor(part.corners.mean(axis=1, keepdims=True))).clip(0, 1)
        corners.append((places + np.array([column, row])) / count)
    return replace(whole, corners=np.vstack(corners), texture=np.asarray(atlas))
