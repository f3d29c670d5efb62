# A scene with its position and pairwise edges. The attribute edges are each object's attributes.

std_msgs/Header header
Scene scene
Position[] positions
Relation[] relations
