# What the robot has to say of a scene.

string ROOM="room"
string CHANGES="changes"

# That of the scene
std_msgs/Header header
# Whether it describes the room or reports changes
string kind
string text
Sentence[] sentences
# The edges of the scene graph that the sentences state
Relation[] relations
