string text
# The semantic tree that it says
string tree
# The ids of the objects that it rests on
int64[] objects
Mention[] mentions
