# Reads as "source is relation target", by object id.

int64 source
# next-to, near, on-top-of, above, in-front-of, behind, to-left-of, to-right-of, under or around
string relation
int64 target
