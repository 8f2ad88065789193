"""Entities in text."""
