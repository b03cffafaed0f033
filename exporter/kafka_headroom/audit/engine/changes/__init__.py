"""Pairs each topic with an earlier state of itself: at a base revision, in a plan or on the cluster."""
