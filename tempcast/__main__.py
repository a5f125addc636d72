from tempcast.cli import main

main()
