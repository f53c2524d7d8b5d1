from geness.entry.cli import main

main()
