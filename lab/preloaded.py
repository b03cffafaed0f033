"""Imported once by the process from which lab/forking.py forks the product."""

import gc
import importlib
import os
import pkgutil

import kafka_headroom

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # a fork must not happen beside other threads
importlib.import_module("lab.forking")
for module in pkgutil.walk_packages(kafka_headroom.__path__, f"{kafka_headroom.__name__}."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
gc.freeze()  # or each fork's first collection copies every page
