from omicpanel.cli.app import main

main()
