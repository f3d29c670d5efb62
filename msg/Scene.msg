# What the robot sees and remembers. Lengths are metres in the camera's optical frame.

string CLEAR="clear"
string DARK="dark"
string NO_DEPTH="no-depth"

# That of the rgbd message
std_msgs/Header header

# Whether the frame was fit to be parsed
string view
string room
float64 room_confidence

geometry_msgs/Vector3 up
# Above the floor. NaN if it is unknown.
float64 camera_height
Wall[] walls

SceneObject[] objects
Change[] changes

# The frame in which objects are remembered
string fixed_frame
# Of the optical frame in the fixed frame. Empty while the pose is lost.
geometry_msgs/Pose[<=1] camera_pose

# Of the image that box2d refers to
uint32 image_width
uint32 image_height
# The backbone's summary of the image
float32[] image_vector
