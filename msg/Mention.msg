# The characters from start up to end of a sentence refer to these objects.

uint32 start
uint32 end
int64[] objects
