"""The doors into Geness. They parse and print, and decide nothing."""
