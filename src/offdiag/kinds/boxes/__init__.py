"""Detected objects."""
