"""Arithmetic: arrays and a time in, arrays out."""
