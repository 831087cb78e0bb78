"""Equations as LaTeX, from Office's notation (omml) and from OpenDocument's (mathml)."""
