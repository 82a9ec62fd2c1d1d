"""The dry run: start the installed client against a loopback listener, and keep its request."""
