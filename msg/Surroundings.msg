# What is known beside the Scene of the same stamp, and those after it. Lengths are metres.

# In the scene's fixed frame. While the camera's pose is lost, it is the scene's own, and holds for that scene alone.
std_msgs/Header header

# Remembered objects of this room that never became sure
SceneObject[] glimpsed
OtherRoom[] other_rooms
# Empty while the camera gives no depth
Space[<=1] space
