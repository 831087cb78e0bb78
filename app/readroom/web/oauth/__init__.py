"""Signing in for hosted clients."""
