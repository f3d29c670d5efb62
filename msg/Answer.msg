# The reply to a question.

string ANSWERED="answered"
string AMBIGUOUS="ambiguous"
string NOT_SEEN="not-seen"
string NOT_UNDERSTOOD="not-understood"

# That of the scene
std_msgs/Header header
string question
string status
# A sentence to say. For an ambiguous question it is a question back.
string text
# The short answers
string[] answers
float64 confidence

# The objects meant, in the header's frame
SceneObject[] objects
# The centre of each, in the fixed frame while the camera's pose is known and else in the header's
geometry_msgs/PoseStamped[] poses
