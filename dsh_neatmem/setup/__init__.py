"""Getting the plugin into a host, and starting one."""
