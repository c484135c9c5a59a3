"""The five memory tools, defined once for every agent that calls them."""
