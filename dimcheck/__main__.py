from dimcheck.cli.main import run

run()
