"""Checks that compare a topic with what it was: at a base revision, in a plan or on a cluster."""
