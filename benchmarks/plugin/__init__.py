"""What the benchmarks of the plugin share."""
