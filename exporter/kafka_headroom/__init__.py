"""kafka-headroom. These modules are private: the interface is the command, its output and its metrics."""

__version__ = "0.2.0"
