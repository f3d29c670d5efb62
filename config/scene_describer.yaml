# The parameters that are changed most often, at their defaults. docs/nodes.md lists them all.
# Copy this file, and pass it as params_file:=PATH.

/**/rgbd_sync:
  ros__parameters:
    camera: auto
    prefer_compressed: false
    rate: 20.0

/**/perception:
  ros__parameters:
    preset: default
    fixed_frame: ""
    memory_file: ""
    open_vocabulary: true  # false does without a download of 0.8 GB
    own_names: ""  # For example: [wheelchair, fire extinguisher, guitar]

/**/language:
  ros__parameters:
    mode: on_change
    period: 30.0
    style: normal
    caption: "off"
    robot_radius: 0.25
    stand_off: 0.7
    send_goals: false  # true lets "go to the sofa" drive the robot, through Nav2

/**/speech:
  ros__parameters:
    engine: espeak
    voice: ""
    rate: 160
    volume: 1.0
    device: default

/**/listener:
  ros__parameters:
    device: default
    wake_phrase: ""  # For example: hey robot
    pause: 0.7
