"""Outlines of files and folders."""
