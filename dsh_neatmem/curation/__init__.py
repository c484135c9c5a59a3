"""The operations on memories that tools, commands and the panel share."""
