"""How well the shipped alerts tell a coming loss from a harmless lag, on the simulator."""
