from geness.entry.main import main

main()
