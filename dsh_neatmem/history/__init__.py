"""Past conversations: the record that each leaves, and learning from agents' logs."""
