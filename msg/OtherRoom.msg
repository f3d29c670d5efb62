# A room of the same map in which the camera is not.

int64 id
string room
float64 room_confidence
# A place in it where the camera has been
geometry_msgs/Vector3 position
SceneObject[] objects
