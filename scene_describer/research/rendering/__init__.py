"""Rendered rooms with known answers: the embedded sample and the tracking benchmark."""
