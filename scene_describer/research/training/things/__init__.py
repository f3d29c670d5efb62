"""Training of the segmenter of things on supports."""
