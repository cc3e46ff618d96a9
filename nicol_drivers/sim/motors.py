"""The robot's motors: stiff servos in the arms and the head, and a tendon in each finger."""

import itertools

import mujoco
import numpy as np

from nicol_core.kinematics import robot_spec

NO_SLIP = 3  # iterations

# The makers publish no figures for these. A fingertip presses with about 4 N, on a rubber pad.
_FINGER_TORQUE = 0.3  # Nm at each joint, at most
_PAD_FRICTION = (1.0, 0.01, 0.004)  # sliding; twisting and rolling in m
_TENDON_STIFFNESS = 8.0  # Nm for a radian of the motor
_SPRING = 0.03  # Nm/rad; it opens a joint, and makes a free finger curl evenly
_FINGER_DAMPING, _FINGER_ARMATURE = 0.02, 0.0005  # Nms/rad, kg m²
_PARTS = ("proximal", "middle", "tip")


def motorised_spec(timestep: float) -> mujoco.MjSpec:
    """The robot with its weight compensated. Each actuator is named for its first joint."""
    spec = robot_spec()
    spec.option.timestep = timestep
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    # MuJoCo's friction is soft. Without these, what is held creeps out of the fingers in seconds.
    spec.option.impratio, spec.option.noslip_iterations = 10, NO_SLIP
    for body in spec.bodies:
        body.gravcomp = 1
        if body.joints and not body.name.endswith(_PARTS):
            _add_servo(spec, body.joints[0])
    for prefix, finger in itertools.product("lr", "TIMRL"):
        _add_tendon(spec, [spec.body(f"{prefix}_{finger}{part}") for part in _PARTS])
    return spec


def _add_servo(spec: mujoco.MjSpec, joint: mujoco.MjsJoint) -> None:
    """A stiff, well damped position servo, scaled by the joint's effort limit."""
    effort = joint.actfrcrange[1]
    joint.armature = 0.002 * effort
    _damp(joint, 1.5 * effort)
    servo = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=60 * effort)
    joint.actfrcrange = [-5 * effort, 5 * effort]


def _add_tendon(spec: mujoco.MjSpec, links: list[mujoco.MjsBody]) -> None:
    """The motor sets the mean of three angles. What the finger meets decides how they share it."""
    name = links[0].joints[0].name
    tendon = spec.add_tendon(name=name)
    for link in links:
        joint = link.joints[0]
        tendon.wrap_joint(joint.name, 1 / len(links))
        joint.armature = _FINGER_ARMATURE
        joint.stiffness = np.r_[_SPRING, np.zeros(np.size(joint.stiffness) - 1)]
        joint.solref_limit = [0.008, 1]  # A finger does not bend backwards.
        _damp(joint, _FINGER_DAMPING)
        for geom in link.geoms:
            geom.friction, geom.condim, geom.priority = _PAD_FRICTION, 6, 2
    motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_TENDON)
    motor.set_to_position(kp=_TENDON_STIFFNESS)
    motor.forcerange = np.multiply([-1, 1], len(links) * _FINGER_TORQUE)


def _damp(joint: mujoco.MjsJoint, damping: float) -> None:
    joint.damping = np.r_[damping, np.zeros(np.size(joint.damping) - 1)]
