# The eye camera of a real robot, with its defaults. A profile changes them like any others.

/**/eye:
  ros__parameters:
    # a USB camera (0, /dev/video2) or a video; empty: another node publishes it [path]
    source: ""
    topic: ""                 # or a camera driver's topics to pass on, without /image_raw
    calibration: ""           # its ROS calibration file; with `topic`, in place of camera_info [path]
    rate: 5.0                 # pictures a second [1 to 15]
    table_height: 0.8         # of the table top, where the shoulders' axis is at 1.173 [0.65 to 0.95 m]
    # by which the camera sits further ahead, left and up in the head [-0.1 to 0.1 m]
    offset: [0.0, 0.0, 0.0]
    rotation: [0.0, 0.0, 0.0]  # by which it is turned: roll, pitch (down) and yaw (left) [-0.5 to 0.5 rad]
