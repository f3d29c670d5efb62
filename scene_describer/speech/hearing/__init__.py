"""Sound to text. It is all done in memory, on this machine."""
