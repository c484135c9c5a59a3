"""What a new conversation in this project is told."""
