from doings.cli import main

main()
