# What is free, occupied and unseen above the floor, in cells of 5 cm. The topic `occupancy` is easier to read.

uint8 UNSEEN=0
# The camera has looked across the cell, but has not seen its floor
uint8 LOOKED_OVER=1
uint8 FREE=2
uint8 OCCUPIED=3

# The corner of the first cell, on the floor, with x along a row and z up
geometry_msgs/Pose origin
uint32 width
uint32 height
# If not, no cell is free, and the floor's level is a guess
bool floor_seen
# One zlib stream: each cell's state, row by row, and then the height of each cell's obstacle in centimetres
uint8[] data
