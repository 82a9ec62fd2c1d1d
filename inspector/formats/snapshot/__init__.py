"""The saved form of a timeline. Every release reads every version that was ever written."""
