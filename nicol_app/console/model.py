"""What the page needs to draw the robot and the simulator's objects. Lengths are in m.

The simulator's modules load MuJoCo, so they are imported only when a page asks.
"""

from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from nicol_core.body import REST
from nicol_core.errors import NicolError
from nicol_core.paths import urdf_file
from nicol_core.scene import MAX_NAME_LENGTH, TABLE_X, TABLE_Y, TABLE_Z, plain_name

# New objects go here: the resting eye sees all of it, and no resting hand hides it.
LAYING_AREA = {"x": (0.45, 0.78), "y": (-0.5, 0.5)}
_GREY = [0.7, 0.7, 0.7]


def stage_model() -> dict[str, Any]:
    """The URDF's links and joints, the face, the table and the names of the props."""
    from nicol_drivers import leds as face
    from nicol_drivers.sim import placing, props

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
        },
        "props": {name: props.PROPS[name].colour for name in sorted(props.PROPS)},
    }


def prop_model(name: str) -> dict[str, Any]:
    """The simulator's own mesh, about its centre: three numbers to a vertex and to a face."""
    from nicol_drivers.sim import props

    plain = plain_name(name)
    if (prop := props.PROPS.get(plain)) is None:
        known = ", ".join(props.PROPS)
        raise NicolError(f"The simulator has no {name[:MAX_NAME_LENGTH]!r}; it has {known}.")
    vertices, faces = props.prop_mesh(prop)
    return {
        "name": plain,
        "colour": prop.colour,
        "radius": round(props.radius(plain), 4),
        "vertices": vertices.round(5).ravel().tolist(),
        "faces": faces.ravel().tolist(),
    }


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
