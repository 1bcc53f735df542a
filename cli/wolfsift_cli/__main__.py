from wolfsift_cli.main import main

# Spawned workers import this module again, under another name.
if __name__ == "__main__":
    main()
