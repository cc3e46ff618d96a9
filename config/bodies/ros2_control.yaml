# The settings with their defaults. To change some, write them into a file of your own, in this
# form, and pass it as --profile. `python -m nicol_core.settings.reference` writes this file.

/**/ros2_control:
  ros__parameters:
    # The namespace of our nodes. The robot's own topics lie outside it.
    namespace: /nicol_chat
    # The robot's topics of joint states.
    joint_states: ["/joint_states"]
    # How long to look for the joints and the controllers at the start. It is a number from 0.1 to
    # 3600 s.
    timeout: 15.0
    # If false, the robot may move at once, and again after a stop.
    needs_operator: true
    # A cap on arms.speed. It is a number from 0.01 to 2 rad/s.
    arm_speed: 0.2
    # A cap on gaze.speed. It is a number from 0.01 to 2 rad/s.
    head_speed: 0.5
    # The topic of the head's joint_trajectory_controller; empty if there is none. Parts may share a
    # topic.
    head_topic: /head_controller/joint_trajectory
    # The robot's names for these joints, in this order. In each list, further names are other
    # joints of that controller, which are kept still.
    head_joints: ["joint_head_z", "joint_head_y"]
    # The topic of the left arm's controller.
    left_arm_topic: /left_arm_controller/joint_trajectory
    # The robot's names for these joints, in this order.
    left_arm_joints: ["l_joint1", "l_joint2", "l_joint3", "l_joint4", "l_joint5", "l_joint6",
      "l_joint7", "l_joint8"]
    # The topic of the right arm's controller.
    right_arm_topic: /right_arm_controller/joint_trajectory
    # The robot's names for these joints, in this order.
    right_arm_joints: ["r_joint1", "r_joint2", "r_joint3", "r_joint4", "r_joint5", "r_joint6",
      "r_joint7", "r_joint8"]
    # The topic of the left hand's controller; empty if there is none.
    left_hand_topic: /left_hand_controller/joint_trajectory
    # The robot's names for these joints, in this order.
    left_hand_joints: ["l_jointT0", "l_jointT1", "l_jointI1", "l_jointM1", "l_jointR1"]
    # The topic of the right hand's controller; empty if there is none.
    right_hand_topic: /right_hand_controller/joint_trajectory
    # The robot's names for these joints, in this order.
    right_hand_joints: ["r_jointT0", "r_jointT1", "r_jointI1", "r_jointM1", "r_jointR1"]
