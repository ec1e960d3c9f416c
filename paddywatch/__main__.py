from paddywatch.cli import main

main(prog_name="paddywatch")
