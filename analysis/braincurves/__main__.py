from braincurves.cli import main

main()
