# The settings of `nicol coppelia`, with their defaults. A profile changes them like any others.

/**/coppelia:
  ros__parameters:
    host: 127.0.0.1           # where CoppeliaSim runs
    port: 23000               # of its remote API [1 to 65535]
    timeout: 3.0              # without an answer, after which the simulator counts as gone [0.1 to 600 s]
    scene: ""                 # objects to lay on the table: a name in config/scenes, or a file [path]
    head_pitch: auto          # where a positive angle turns the scene's head [auto | down | up]
    fingers: auto             # nicol_hri.ttt has phalanges, and nicol.ttt motors [auto | phalanges | motors]
    # For `motors`, after l_ or r_: thumb direction, thumb curl, index, middle, ring with little.
    finger_motors: [jointT00, jointT, jointI, jointM, jointLR]
    finger_range: [-3.1415, 3.1415]  # of a finger's motor, open and closed [-100 to 100 rad]
    eye: left_eye_sensor      # the vision sensor in the left eye
    width: 640                # that the vision sensor is set to [32 to 4096 pixels]
    height: 480               # that the vision sensor is set to [32 to 4096 pixels]
