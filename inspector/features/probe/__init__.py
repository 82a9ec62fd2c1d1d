"""The dry run, in which the installed client builds a request that goes nowhere."""
