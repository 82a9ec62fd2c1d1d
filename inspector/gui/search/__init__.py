"""The results of the search box, which fill the Instructions tab."""
