"""From a frame to labelled cuboids."""
