# The settings with their defaults. To change some, write them into a file of your own, in this
# form, and pass it as --profile. `python -m nicol_core.settings.reference` writes this file.

/**/coppelia:
  ros__parameters:
    # Where CoppeliaSim runs.
    host: 127.0.0.1
    # The port of its remote API. It is a whole number from 1 to 65535.
    port: 23000
    # After this long without an answer, the simulator counts as gone. It is a number from 0.1 to
    # 600 s.
    timeout: 3.0
    # Objects to lay on the table: a name in config/scenes, or a file.
    scene: ''
    # Where a positive angle turns the scene's head. It is one of auto, down, up.
    head_pitch: auto
    # nicol_hri.ttt has phalanges, and nicol.ttt has motors. It is one of auto, phalanges, motors.
    fingers: auto
    # The motors' names after l_ or r_: thumb direction, thumb curl, index, middle, and ring with
    # little.
    finger_motors: ["jointT00", "jointT", "jointI", "jointM", "jointLR"]
    # The angles of a finger's motor, open and closed. It is a list of 2 numbers from -100 to 100
    # rad.
    finger_range: [-3.1415, 3.1415]
    # The vision sensor in the left eye.
    eye: left_eye_sensor
    # The width that the vision sensor is set to. It is a whole number from 32 to 4096 pixels.
    width: 640
    # The height that the vision sensor is set to. It is a whole number from 32 to 4096 pixels.
    height: 480
