from collage.apps.cli import main

main()
