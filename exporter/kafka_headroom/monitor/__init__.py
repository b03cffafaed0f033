"""Joins collect, forecast and the store for one cluster."""
