"""The one chain of stages, which the nodes, the command line and the Python API all run."""
