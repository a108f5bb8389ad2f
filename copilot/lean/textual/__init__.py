"""Guesses from text, for where Lean cannot be asked: without the plugin, or before it has started.

What is found here is never trusted to delete anything.
"""
