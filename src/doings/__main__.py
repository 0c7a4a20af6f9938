from doings.cli import run

run()
