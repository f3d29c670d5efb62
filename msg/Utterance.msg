# Something to say aloud. One utterance may wait for its turn, and a newer one
# of the same or a higher priority takes its place.

uint8 NARRATION=0
uint8 CHANGE=1
# Interrupts whatever is being said
uint8 REQUEST=2

std_msgs/Header header
string text
uint8 priority
# It is dropped unless it starts this soon after it arrives, so the clocks of two
# machines need not agree. Zero means that it never expires.
builtin_interfaces/Duration expiry
