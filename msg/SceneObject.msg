# One object, in the frame of the message that holds it.

string VISIBLE="visible"
string HIDDEN="hidden"
string OUT_OF_VIEW="out-of-view"

# Stays with the object for as long as it is remembered
int64 id
# Its class
string label
# The spoken word, which may be finer than the label
string name
float64 confidence
float64 saliency
# A doubtful object is never spoken of
bool doubtful

Cuboid cuboid
# The visible part, in the pixels of the rgbd message. All zero if there is none.
sensor_msgs/RegionOfInterest box2d

# Those sure enough to be said
string[] attributes
# The best guess, even when it is not among the attributes
string likely_color

string visibility
# Zero if the object is not tracked
builtin_interfaces/Time last_seen
