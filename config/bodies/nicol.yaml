# The settings of `nicol robot`, with their defaults. A profile changes them like any others.

/**/nicol:
  ros__parameters:
    host: 127.0.0.1           # of rosbridge
    port: 9090                # of rosbridge [1 to 65535]
    dry_run: false            # plan and show, but send nothing

    arm_speed: 0.105          # of any joint of an arm, at most [0.01 to 2 rad/s]
    hand_speed: 0.8           # of a finger's joint; its motor turns four times as fast [0.01 to 2 rad/s]
    head_speed: 0.5           # of the head's joints, at most [0.01 to 2 rad/s]
    segment: 0.4              # how long each goal lasts, and so the run-out after a stop [0.2 to 2 s]
    timeout: 0.5              # without joint states, before the robot is disabled [0.1 to 10 s]

    head_service: /NICOL/head/goal_joint_space_path  # takes the head's goals
    head_states: /NICOL/joint_states  # the topic of the head's joint states
    face_service: /NICOL/face_expression_service  # takes an expression
    left_arm: /left/open_manipulator_p  # the namespace of its services and states
    right_arm: /right/open_manipulator_p  # the namespace of its services and states
    arm_states: actuator_states  # the topic in each; it must be in the units of goals
    head_joints: [joint_head_y, joint_head_z]  # the robot's names for pitch and yaw
    # Its names for the eight arm joints, index, ring with little, middle, thumb direction and curl.
    arm_joints: [joint1, joint2, joint3, joint4, joint5, joint6, joint7, joint8,
                 jointI1, jointL1R1, jointM1, jointT0, jointT1]
    wrist_ratio: 4.0          # the robot's value for 1 rad of joints 7 and 8 [1 to 5]
    # The motors of thumb direction, thumb curl, index, middle, ring with little, at 0°
    # [-3.1416 to 3.1416 rad]
    hand_open: [-3.1415, -3.1415, -3.1415, -3.1415, -3.1415]
    hand_closed: [3.1415, 3.1415, 3.1415, 3.1415, 3.1415]  # the same motors at 90° [-3.1416 to 3.1416 rad]
