"""Finding a camera's topics, pairing its images and locating it."""
