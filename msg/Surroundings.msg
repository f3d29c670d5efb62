# What is known beside the Scene that has the same stamp. Lengths are metres in the camera's optical frame.

# That of the scene
std_msgs/Header header

# Remembered objects of this room that never became sure
SceneObject[] glimpsed
OtherRoom[] other_rooms
# Empty while the camera gives no depth
Space[<=1] space
