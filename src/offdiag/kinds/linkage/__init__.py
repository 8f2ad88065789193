"""Scored pairs of records, and the clusters that they make at every threshold."""
