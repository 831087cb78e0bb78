"""Assembling the app, and running it in one process or several."""
