"""What is asked at the end of the demo's walk, when the camera has turned away from both things."""

QUESTION = "Where is the lamp?"
DESTINATION = "the television"
