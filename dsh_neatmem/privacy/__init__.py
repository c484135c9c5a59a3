"""Secrets, private text, and their echoes: what is taken out before anything is stored or sent."""
