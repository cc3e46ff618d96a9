# The settings of `nicol robot --driver ros2_control`, with their defaults. A profile changes them
# like any others.

/**/ros2_control:
  ros__parameters:
    namespace: /nicol_chat    # of our nodes; the robot's own topics lie outside it
    joint_states: [/joint_states]  # the robot's topics of joint states
    timeout: 15.0             # to find the joints and the controllers at the start [0.1 to 3600 s]
    needs_operator: true      # false: it may move at once, and again after a stop
    arm_speed: 0.2            # at most, whatever arms.speed is [0.01 to 2 rad/s]
    head_speed: 0.5           # at most, whatever gaze.speed is [0.01 to 2 rad/s]
    probe: false              # only look for the robot, and end; the starters set this

    # For each part, its joint_trajectory_controller's topic and its joints. Parts may share a topic.
    # Further names are other joints of that controller, which are kept still.

    head_topic: /head_controller/joint_trajectory  # its controller's; empty: none
    # The robot's names for our joints, in our order
    head_joints: [joint_head_z, joint_head_y]
    left_arm_topic: /left_arm_controller/joint_trajectory  # its controller's
    # The robot's names for our joints, in our order
    left_arm_joints: [l_joint1, l_joint2, l_joint3, l_joint4, l_joint5, l_joint6, l_joint7, l_joint8]
    right_arm_topic: /right_arm_controller/joint_trajectory  # its controller's
    # The robot's names for our joints, in our order
    right_arm_joints: [r_joint1, r_joint2, r_joint3, r_joint4, r_joint5, r_joint6, r_joint7, r_joint8]
    left_hand_topic: /left_hand_controller/joint_trajectory  # its controller's; empty: none
    # The robot's names for our joints, in our order
    left_hand_joints: [l_jointT0, l_jointT1, l_jointI1, l_jointM1, l_jointR1]
    right_hand_topic: /right_hand_controller/joint_trajectory  # its controller's; empty: none
    # The robot's names for our joints, in our order
    right_hand_joints: [r_jointT0, r_jointT1, r_jointI1, r_jointM1, r_jointR1]
