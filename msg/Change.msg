# Something that a frame revealed.

string APPEARED="appeared"
string MOVED="moved"
string GONE="gone"
string PERSON_CAME="person-came"
string PERSON_LEFT="person-left"
string NEW_ROOM="new-room"

string kind
builtin_interfaces/Time stamp
# The object as it is now, or as it last was if it is gone. A new room has none.
SceneObject[<=1] subject
# Where a moved object was
Cuboid[<=1] previous
