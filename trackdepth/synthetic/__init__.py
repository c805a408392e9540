"""A rendered person and room, with a simulated depth sensor and the truth behind it."""
