"""The backbone and its heads, and the runtimes that run them."""
