"""Fuzzing: the targets, their seeds, and the driver behind `make fuzz`."""
