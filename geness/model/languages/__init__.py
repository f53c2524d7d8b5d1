"""The languages that Geness parses, each behind `Language`."""
