# The settings with their defaults. To change some, write them into a file of your own, in this
# form, and pass it as --profile. `python -m nicol_core.settings.reference` writes this file.

/**/nicol:
  ros__parameters:
    # Where rosbridge runs.
    host: 127.0.0.1
    # The port of rosbridge. It is a whole number from 1 to 65535.
    port: 9090
    # Plan and show, but send nothing.
    dry_run: false
    # The top speed of any joint of an arm. It is a number from 0.01 to 2 rad/s.
    arm_speed: 0.105
    # The top speed of a finger's joint. Its motor turns four times as fast. It is a number from
    # 0.01 to 2 rad/s.
    hand_speed: 0.8
    # The top speed of the head's joints. It is a number from 0.01 to 2 rad/s.
    head_speed: 0.5
    # How long each goal lasts, and so how long an arm runs on after a stop. It is a number from 0.2
    # to 2 s.
    segment: 0.4
    # After this long without joint states, the robot is disabled. It is a number from 0.1 to 10 s.
    timeout: 0.5
    # The service that takes the head's goals.
    head_service: /NICOL/head/goal_joint_space_path
    # The topic of the head's joint states.
    head_states: /NICOL/joint_states
    # The service that takes an expression.
    face_service: /NICOL/face_expression_service
    # The namespace of the left arm's services and states.
    left_arm: /left/open_manipulator_p
    # The namespace of the right arm's services and states.
    right_arm: /right/open_manipulator_p
    # The topic of joint states in each of these. It must be in the units of goals.
    arm_states: actuator_states
    # The robot's names for the head's pitch and yaw.
    head_joints: ["joint_head_y", "joint_head_z"]
    # Its names for the eight arm joints, index, ring with little, middle, thumb direction and thumb
    # curl.
    arm_joints: ["joint1", "joint2", "joint3", "joint4", "joint5", "joint6", "joint7", "joint8",
      "jointI1", "jointL1R1", "jointM1", "jointT0", "jointT1"]
    # The robot's value for 1 rad of joints 7 and 8. It is a number from 1 to 5.
    wrist_ratio: 4.0
    # The motors of thumb direction, thumb curl, index, middle, and ring with little, at 0°. It is a
    # list of 5 numbers from -3.1416 to 3.1416 rad.
    hand_open: [-3.1415, -3.1415, -3.1415, -3.1415, -3.1415]
    # The same motors at 90°. It is a list of 5 numbers from -3.1416 to 3.1416 rad.
    hand_closed: [3.1415, 3.1415, 3.1415, 3.1415, 3.1415]
