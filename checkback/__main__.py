"""`python -m checkback`."""

from checkback.cli import main

main()
