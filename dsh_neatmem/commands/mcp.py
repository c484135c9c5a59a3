"""The memory tools for other agents."""
