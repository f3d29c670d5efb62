"""The region source for things on supports, whether or not they have a name."""
