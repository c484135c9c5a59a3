"""What the bundled server's benchmarks share."""
