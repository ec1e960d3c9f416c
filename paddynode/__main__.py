from paddynode.cli import main

main(prog_name="paddynode")
