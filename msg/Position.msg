# Where an object stands in the room.

int64 object
# corner-of-room, center-of-room, left-of-room, right-of-room, front-of-camera or far-away-from-camera
string position
