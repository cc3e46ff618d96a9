# The settings with their defaults. To change some, write them into a file of your own, in this
# form, and pass it as --profile. `python -m nicol_core.settings.reference` writes this file.

/**/eye:
  ros__parameters:
    # A USB camera (0, /dev/video2) or a video. If it is empty, another node publishes the eye.
    source: ''
    # A camera driver's topics to pass on instead, without /image_raw.
    topic: ''
    # The camera's ROS calibration file. With `topic`, it replaces camera_info.
    calibration: ''
    # Pictures a second. It is a number from 1 to 15.
    rate: 5.0
    # The height of the table top, where the shoulders' axis is at 1.173 m. It is a number from 0.65
    # to 0.95 m.
    table_height: 0.8
    # How much further ahead, left and up the camera sits in the head than in the URDF. It is a list
    # of 3 numbers from -0.1 to 0.1 m.
    offset: [0.0, 0.0, 0.0]
    # How it is turned: roll, pitch (down) and yaw (left). It is a list of 3 numbers from -0.5 to
    # 0.5 rad.
    rotation: [0.0, 0.0, 0.0]
