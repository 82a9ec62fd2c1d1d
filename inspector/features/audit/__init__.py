"""`audit`: the rules that forbid a command or a path, and the calls that broke them."""
