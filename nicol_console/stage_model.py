"""What the page needs to draw the robot and the simulator's objects. Lengths are in m.

The simulator's modules load MuJoCo, so they are imported only when a page asks.
"""

import base64
import functools
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from nicol_core.body import REST
from nicol_core.errors import NicolError
from nicol_core.files import find_config
from nicol_core.paths import urdf_file
from nicol_core.scene import MAX_NAME_LENGTH, TABLE_X, TABLE_Y, TABLE_Z

if TYPE_CHECKING:
    from nicol_drivers.sim.props import Prop

# New objects go here: the resting eye sees all of it, and no resting hand hides it.
LAYING_AREA = {"x": (0.45, 0.78), "y": (-0.5, 0.5)}
_GREY = [0.7, 0.7, 0.7]


def stage_model(scene: str = "") -> dict[str, Any]:
    """The URDF's links and joints, the face, the table and the names of the props.

    The simulator's `scene` may bring props of its own.
    """
    from nicol_drivers import leds as face
    from nicol_drivers.sim import placing

    file = urdf_file()
    try:
        urdf = ElementTree.parse(file).getroot()
        colours = {each.get("name"): _colour(each) for each in urdf.findall("material")}
        links = {link.attrib["name"]: _visuals(link, colours) for link in urdf.findall("link")}
        joints = [_joint(joint) for joint in urdf.findall("joint")]
    except (OSError, ElementTree.ParseError, KeyError, ValueError) as error:
        raise NicolError(f"Cannot read the robot's description {file}: {error}") from None
    return {
        "links": links,
        "joints": joints,
        "rest": REST,
        "face": {
            "link": face.LINK,
            "centre": face.CENTRE.tolist(),
            "radius": face.RADIUS,
            "upturn": face.UPTURN,
            "eyes": face.EYES,
            "attention": list(face.ATTENTION),
            "mouth_leds": face.MOUTH_LEDS,
            "looks": {
                look: {"colour": colour, "leds": face.leds(look).round(4).tolist()}
                for look, colour in (*face.COLOURS.items(), *face.ATTENTION.items())
            },
        },
        "table": {
            "x": TABLE_X,
            "y": TABLE_Y,
            "z": TABLE_Z,
            "margin": placing.MARGIN,
            "laying_area": LAYING_AREA,
            "seen": _seen_at_rest(),
        },
        "props": {name: prop.colour for name, prop in sorted(_catalogue(scene).items())},
    }


def prop_model(name: str, scene: str = "") -> dict[str, Any]:
    """The simulator's own mesh, about its centre: three numbers to a vertex and to a face.

    One with a `texture` also has `corners`: two numbers for each corner of each face.
    """
    from PIL import Image

    from nicol_core.pictures import encode_jpeg
    from nicol_drivers.sim.props import prop_called

    prop = prop_called(name[:MAX_NAME_LENGTH], _catalogue(scene))
    mesh = prop.mesh
    model = {
        "name": prop.name,
        "colour": prop.colour,
        "radius": round(prop.radius, 4),
        "vertices": mesh.vertices.round(5).ravel().tolist(),
        "faces": mesh.faces.ravel().tolist(),
    }
    if mesh.corners is not None and mesh.texture is not None:
        jpeg = base64.b64encode(encode_jpeg(Image.fromarray(mesh.texture), quality=95)).decode()
        model |= {"corners": mesh.corners.round(4).ravel().tolist(), "texture": jpeg}
    return model


@functools.cache
def _catalogue(scene: str) -> dict[str, "Prop"]:
    from nicol_drivers.sim.props import catalogue_of
    from nicol_drivers.sim.scenes import read_scene

    return catalogue_of(read_scene(find_config("scenes", scene)) if scene else [])


def _seen_at_rest() -> list[str]:
    """A row for each cm along x, with a 1 for each cm along y at which a small thing shows."""
    from scipy.ndimage import binary_erosion

    from nicol_core.kinematics import Kinematics
    from nicol_drivers.sim.stage import EYE_LENS
    from nicol_perception.objects.view import TableView

    kinematics = Kinematics()
    kinematics.set(REST)
    seen = binary_erosion(TableView(kinematics, EYE_LENS).visible, iterations=3, border_value=1)
    return ["".join(map(str, row)) for row in seen.astype(int)]


def _visuals(link: Element, colours: dict[str | None, list[float] | None]) -> list[dict[str, Any]]:
    """Boxes, cylinders and spheres. Meshes are left out."""
    visuals = []
    for visual in link.findall("visual"):
        shape, material = visual.find("geometry/*"), visual.find("material")
        if shape is None or shape.tag not in ("box", "cylinder", "sphere"):
            continue
        name = _text(visual, "material", "name")
        size = " ".join(shape.get(key, "") for key in ("size", "radius", "length"))
        colour = _colour(material) or colours.get(name) or _GREY
        visuals.append(
            {"shape": shape.tag, "size": _numbers(size), "material": name, "colour": colour}
            | _origin(visual)
        )
    return visuals


def _joint(joint: Element) -> dict[str, Any]:
    turns = joint.get("type") in ("revolute", "continuous")
    return {
        "name": joint.attrib["name"],
        "parent": _text(joint, "parent", "link"),
        "child": _text(joint, "child", "link"),
        "axis": _numbers(_text(joint, "axis", "xyz", "1 0 0")) if turns else None,
        "mimic": _text(joint, "mimic", "joint") or None,
    } | _origin(joint)


def _origin(element: Element) -> dict[str, Any]:
    return {key: _numbers(_text(element, "origin", key, "0 0 0")) for key in ("xyz", "rpy")}


def _colour(material: Element | None) -> list[float] | None:
    return None if material is None else _numbers(_text(material, "color", "rgba"))[:3] or None


def _text(element: Element, child: str, key: str, default: str = "") -> str:
    found = element.find(child)
    return default if found is None else found.get(key, default)


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.split()]
