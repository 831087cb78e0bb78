"""Files as typed, masked tables, and SQL over them. All but the model runs in child processes."""
