"""Formulas as text: checking a new one, and finding what each draws on. None is ever calculated."""
