"""`python -m turnjudge`."""

from turnjudge.cli import main

if __name__ == "__main__":
    main()
