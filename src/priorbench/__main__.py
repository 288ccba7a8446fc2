from priorbench.cli.app import main

main()
