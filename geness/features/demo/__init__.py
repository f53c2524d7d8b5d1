"""`geness demo`: a small project in a temporary folder."""
