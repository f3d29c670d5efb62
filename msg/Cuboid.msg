# A box whose own z axis is up.

# Of its centre
geometry_msgs/Pose pose
# Full side lengths in metres
geometry_msgs/Vector3 size
