"""What goes into a turn, and why."""
