# A point p is (normal . p + distance) metres in front of the wall.

# Horizontal, and pointing into the room
geometry_msgs/Vector3 normal
float64 distance
