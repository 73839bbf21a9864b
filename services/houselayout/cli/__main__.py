from houselayout.cli.main import main

main(prog_name="houselayout")
